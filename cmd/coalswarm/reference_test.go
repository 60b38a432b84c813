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
	names := map[string][]string{}
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if common := shared.Lookup(f.Name); common != nil && row(common, true) == row(f, true) {
			names[groupOf(common)] = append(names[groupOf(common)], "`--"+f.Name+"`")
		} else {
			rows += row(f, isKey(t, command, f))
		}
	})

	usage := "coalswarm " + strings.ReplaceAll(command.Use, " | "+command.Name(), "\ncoalswarm "+command.Name())
	text := fmt.Sprintf("\n## `%s`\n\n%s\n\n```text\n%s\n```\n", command.Name(), command.Short, usage)
	if rows != "" {
		text += "\n" + tableHead + rows
	}
	groups, members := grouped(shared)
	var list string
	for _, group := range groups {
		taken := strings.Join(names[group], ", ")
		if len(names[group]) == len(members[group]) {
			taken = "all"
		}
		if taken != "" {
			list += fmt.Sprintf("- [%s](#%s): %s\n", capitalised(group), strings.ReplaceAll(group, " ", "-"), taken)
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
	groups, members := grouped(shared)
	for _, group := range groups {
		text += "\n## " + capitalised(group) + "\n\n" + tableHead
		for _, f := range members[group] {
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

const ungrouped = "other shared flags"

func groupOf(f *pflag.Flag) string {
	if group := f.Annotations["group"]; group != nil {
		return group[0]
	}
	return ungrouped
}

// grouped lists the groups in the order of their first flags, with the ungrouped last.
func grouped(flags *pflag.FlagSet) (groups []string, members map[string][]*pflag.Flag) {
	members = map[string][]*pflag.Flag{}
	flags.VisitAll(func(f *pflag.Flag) {
		group := groupOf(f)
		if members[group] == nil && group != ungrouped {
			groups = append(groups, group)
		}
		members[group] = append(members[group], f)
	})
	return append(groups, ungrouped), members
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

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
