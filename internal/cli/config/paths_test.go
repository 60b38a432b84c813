package config

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestTildeIsTheHomeFolder(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home [1]")
	t.Setenv("HOME", home)
	file := filepath.Join(home, "a.txt")
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	const settings = `
data: ~/*.txt
include: [~/a.txt]
exclude: "~/?.txt"
pair_files: {12: ~/*.txt}
model: ~/a.txt
points: ~/a.txt
out: ~/a.txt
`
	for _, args := range [][]string{
		{testenv.WriteFile(t, "run.yaml", settings)},
		{
			"~/a.txt", "--include=~/a.txt", "--exclude=~/?.txt", "--pair-files=12=~/*.txt",
			"--model=~/a.txt", "--points=~/a.txt", "--out=~/a.txt",
		},
	} {
		r := mustParse(t, args...)
		got := slices.Concat(r.Data, r.Include, r.Exclude, r.PairFiles[0].Paths, []string{r.Model, r.Points, r.Out})
		if !slices.Equal(got, slices.Repeat([]string{file}, 7)) {
			t.Errorf("%q gives %q", args, got)
		}
	}
}
