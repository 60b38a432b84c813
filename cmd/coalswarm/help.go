package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/coalswarm/coalswarm/internal/cli/config"
)

const (
	// mostUngrouped is the longest list of flags that is read more easily without headings.
	mostUngrouped = 20
	// plainWidth is that of help that goes to a file or a pager.
	plainWidth = 110
)

// printUsage writes the part of a verb's help that follows its description.
func printUsage(command *cobra.Command) error {
	text := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n", command.UseLine(), command.Example)
	for _, section := range helpSections(command) {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		flags.SortFlags = false
		for _, flag := range section.Flags {
			flags.AddFlag(flag)
		}
		text += "\n" + section.Heading + ":\n" + flags.FlagUsagesWrapped(helpWidth())
	}
	_, err := fmt.Fprint(command.OutOrStderr(), text)
	return err
}

// helpSections has headings only for a verb with many flags.
func helpSections(command *cobra.Command) []config.Section {
	command.InitDefaultHelpFlag()
	config.Regroup(command.Flags(), config.GeneralFlags, "help")
	all := config.Section{Heading: "Flags"}
	command.Flags().VisitAll(func(flag *pflag.Flag) { all.Flags = append(all.Flags, flag) })
	if len(all.Flags) <= mostUngrouped {
		return []config.Section{all}
	}
	return config.Sections(command.Flags())
}

func helpWidth() int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return plainWidth
}
