package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/reference.md")

// marker ends the part of the page that is written by hand.
const marker = "<!-- The rest is generated: go test ./cmd/coalswarm -run Reference -update -->\n"

const tableHead = "| Flag | Run-file key | Meaning | Default |\n|---|---|---|---|\n"

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join(testenv.Root(), "docs", "reference.md")
	page := string(testenv.Must(os.ReadFile(path)))
	introduction, _, _ := strings.Cut(page, marker)

	shared := config.Default().Flags()
	want := introduction + marker
	for _, command := range newRoot().Commands() {
		want += verbSection(t, command, shared)
	}
	want += sharedSections(shared) + optimiserSection(t)

	if *update {
		testenv.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	} else if page != want {
		t.Error("docs/reference.md is stale; run go test ./cmd/coalswarm -run Reference -update")
	}
}

// verbSection describes a verb's own flags, and names those that mean the same as in other verbs.
func verbSection(t *testing.T, command *cobra.Command, shared *pflag.FlagSet) string {
	var rows string
	common := map[string]bool{}
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if same := shared.Lookup(f.Name); same != nil && row(same, true) == row(f, true) {
			common[f.Name] = true
		} else {
			rows += row(f, isKey(t, command, f))
		}
	})

	usage := "coalswarm " + strings.ReplaceAll(command.Use, " | "+command.Name(), "\ncoalswarm "+command.Name())
	text := fmt.Sprintf("\n## `%s`\n\n%s\n\n```text\n%s\n```\n", command.Name(), command.Short, usage)
	if sections := config.Sections(command.Flags()); len(sections) > 0 && sections[0].Heading == config.MainFlags {
		text += "\n" + config.MainFlags + ": " + listed(sections[0].Flags) + ".\n"
	}
	if rows != "" {
		text += "\n" + tableHead + rows
	}
	var list string
	for _, section := range config.Sections(shared) {
		flags := slices.DeleteFunc(slices.Clone(section.Flags), func(f *pflag.Flag) bool { return !common[f.Name] })
		taken := listed(flags)
		if len(flags) == len(section.Flags) {
			taken = "all"
		}
		if taken != "" {
			list += fmt.Sprintf("- [%s](#%s): %s\n", section.Heading, strings.ToLower(strings.ReplaceAll(section.Heading, " ", "-")), taken)
		}
	}
	if list != "" {
		text += "\n" + list
	}
	return text
}

// isKey asks the verb itself. It stops at the first key that it does not know, before any work.
func isKey(t *testing.T, command *cobra.Command, f *pflag.Flag) bool {
	if command.Args != nil { // its arguments are no run file
		return false
	}
	path := testenv.WriteFile(t, "run.yaml", keyOf(f)+":\nnonsense: 1\n")
	return strings.Contains(command.RunE(command, []string{path}).Error(), "nonsense")
}

func sharedSections(shared *pflag.FlagSet) (text string) {
	for _, section := range config.Sections(shared) {
		text += "\n## " + section.Heading + "\n\n" + tableHead
		for _, f := range section.Flags {
			text += row(f, true)
		}
	}
	return text
}

// optimiserSection gives the defaults, and requires that the optimisers' own page explains each key.
func optimiserSection(t *testing.T) string {
	var defaults strings.Builder
	encoder := yaml.NewEncoder(&defaults)
	encoder.SetIndent(2)
	testenv.NoError(t, encoder.Encode(config.Default().Optimizers))
	explained := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(), "docs", "optimisers.md"))))
	for line := range strings.Lines(defaults.String()) {
		key, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		if !strings.Contains(explained, "`"+key+"`") {
			t.Errorf("docs/optimisers.md does not explain %s", key)
		}
	}
	return "\n## Optimisers' sections\n\nThese keys have no flags. Each is shown at its default; " +
		"[Optimisers](optimisers.md) gives its meaning and range.\n\n```yaml\n" + defaults.String() + "```\n"
}

// statedDefault matches a usage that ends by saying in words what its default is.
var statedDefault = regexp.MustCompile(`^(.*) \(default:? (.*)\)$`)

func row(f *pflag.Flag, isKey bool) string {
	placeholder, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + placeholder)
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	var key string
	if isKey {
		key = "`" + keyOf(f) + "`"
	}
	var preset string
	if parts := statedDefault.FindStringSubmatch(usage); parts != nil {
		usage, preset = parts[1], parts[2]
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		preset = "`" + strings.Trim(f.DefValue, "[]") + "`"
	}
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace
	return fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, key, escape(usage), escape(preset))
}

func keyOf(f *pflag.Flag) string { return strings.ReplaceAll(f.Name, "-", "_") }

func listed(flags []*pflag.Flag) string {
	var names []string
	for _, f := range flags {
		names = append(names, "`--"+f.Name+"`")
	}
	return strings.Join(names, ", ")
}
