package result

import (
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func parsed(t *testing.T, args ...string) *config.Run {
	t.Helper()
	run := config.Default()
	flags := run.Flags()
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	run.Data = flags.Args()
	return run
}

func touch(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// A real shell splits the command, and the real flags read it.
func TestACommandGivesBackItsSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	odd := []string{"it's 1.vcf", "it's 2.vcf", "it's 3.vcf"}
	touch(t, slices.Concat(odd, []string{"a1", "a2", "a3", "a4", "$(touch x).bed", "-dash"})...)
	for _, args := range [][]string{
		slices.Concat([]string{
			"--pop", "Côte d'Ivoire=s;1,`s2`", "--pop", "B=$HOME", "--exclude", "$(touch x).bed", "--include-rows", "4>=10",
			"--region", "chr1:1-20", "--region", "chr2", "--all-callable", "--min-qual", "30.5", "--max-depth", "80",
			"--min-contig-length", "20Mb", "--trust", "phase", "--phase-seed", "18446744073709551615", "--block-size", "0",
			"--model", "iim", "--fix", "recomb_rate=0.4", "--bounds", "migration_rate=0:10", "--free-sizes=false", "--mu", "1.25e-8",
		}, odd),
		{"--pair", "0,4", "--free-sizes", "a1", "a2", "a3"},
		{"--genome", "realistic", "--nuisances", "class_length=1e5,size_spread=0.3", "--false-hets", "1e-7", "--missed-hets", "0.02", "a1"},
		{"--mutation-map", "a2", "--recombination-map", "a3", "--recombination-map", "a4", "--transversions-only", "a1"},
		{"--pair-files", "12=a*", "--pair-files", "11=it's 1.vcf", "--bin-size", "50"},
		{"--", "-dash"},
	} {
		want := parsed(t, args...)
		line := commandLine("fit", want)
		words := testenv.Must(exec.CommandContext(t.Context(), "sh", "-c", `coalswarm() { printf '%s\n' "$@"; }; `+line).Output())
		if got := parsed(t, strings.Split(strings.TrimSpace(string(words)), "\n")[1:]...); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives\n%+v, want\n%+v", line, got, want)
		}
	}
	if line := commandLine("inspect", parsed(t, "a1", "a2", "a3", "a4")); line != "coalswarm inspect a*" {
		t.Errorf("four files are named as in %q", line)
	}
	for _, file := range []string{"-", "/dev/fd/63", "a\x1b[2J"} {
		if line := commandLine("fit", parsed(t, file)); line != "" {
			t.Errorf("%q gives the command %q", file, line)
		}
	}
}
