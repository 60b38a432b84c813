package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func helpOf(t *testing.T, verb string) string {
	t.Helper()
	var text strings.Builder
	root := newRoot()
	root.SetOut(&text)
	root.SetArgs([]string{verb, "--help"})
	testenv.NoError(t, root.Execute())
	return text.String()
}

var flagLine = regexp.MustCompile(`(?m)^  (?:-\w, |    )--([a-z-]+)`)

func flagsListed(help string) (names []string) {
	_, help, _ = strings.Cut(help, "\nExamples:")
	_, help, _ = strings.Cut(help, "\n\n") // a line of an example may start with a flag
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestHelpListsEachFlagOnce(t *testing.T) {
	for _, command := range newRoot().Commands() {
		want := []string{"help"}
		command.Flags().VisitAll(func(flag *pflag.Flag) { want = append(want, flag.Name) })
		help := helpOf(t, command.Name())
		if got := flagsListed(help); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("the help of %s lists %v, but its flags are %v", command.Name(), got, want)
		}
		if leads := strings.Contains(help, config.MainFlags); leads != (len(want) > mostUngrouped) {
			t.Errorf("%s has %d flags; main flags shown: %v", command.Name(), len(want), leads)
		}
	}
}

func TestHelpOfFitLeadsWithWhatMostUsersNeed(t *testing.T) {
	main, _, _ := strings.Cut(helpOf(t, "fit"), config.InputFlags)
	if got, want := flagsListed(main), []string{"pop", "pair", "include", "model", "mu", "generation-time", "out"}; !slices.Equal(got, want) {
		t.Errorf("it leads with %v, want %v", got, want)
	}
}
