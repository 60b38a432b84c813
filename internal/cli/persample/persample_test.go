package persample

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search"
)

func TestNoNameLeavesItsFolderOrTakesAnothers(t *testing.T) {
	var diploids []align.Diploid
	for _, name := range []string{"NA1", "na1", "na1-2", "../..", "", "/etc/x", "-rf", "0,1", strings.Repeat("é", 300)} {
		diploids = append(diploids, align.Diploid{Name: name})
	}
	want := []string{"NA1", "na1-2", "na1-2-2", "sample", "sample-2", "etc_x", "rf", "0_1", "sample-3"}
	for i := range want {
		want[i] = "per-sample/" + want[i]
	}
	if got := folderNames(diploids); !slices.Equal(got, want) {
		t.Errorf("the folders are %q", got)
	}
	if (&Result{Samples: []Sample{{Folder: "per-sample/../../x"}}, Settings: config.Default()}).Whole() {
		t.Error("a saved result may name a folder outside the run's")
	}
}

func TestARunResumesAfterOneIndividualsBatchHasFailed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	for _, wantComputed := range [][]uint64{{0, 1, 2}, {1, 2}} {
		journal := testenv.Must(checkpoint.Open(path, testenv.Must(checkpoint.Describe(struct{}{}, nil)), nil))
		m := &memory{journal: journal}
		var computed []uint64
		objective := m.remember(func(_ context.Context, batch search.Batch) ([]search.Score, error) {
			computed = append(computed, batch.Seed)
			if batch.Seed == 1 {
				return nil, errors.New("it fails")
			}
			return []search.Score{{Value: 1}}, nil
		})
		for seed := range uint64(3) {
			if _, err := objective(t.Context(), search.Batch{Seed: seed}); (err != nil) != (seed == 1) {
				t.Errorf("batch %d gives %v", seed, err)
			}
		}
		journal.Close()
		if m.fault != nil || !slices.Equal(computed, wantComputed) {
			t.Errorf("it computed %v, with the fault %v", computed, m.fault)
		}
	}
}
