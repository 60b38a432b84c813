package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/search"
)

// Retrace finds how far a run had come by repeating its search on its recorded
// answers. Format 1 needs that, since it holds scores but no points. Best is nil
// if the answers lead nowhere.
type Retrace func(*Trail) (best map[string]float64, evaluations int)

// Trail gives a search the answers in a checkpoint of format 1. It computes
// nothing, and fails where they end.
type Trail struct{ reader *reader }

var errTrailEnds = errors.New("the checkpoint has no answer to this request")

// Recall gives the next answer if it is that to the request.
func (t *Trail) Recall(request []byte) ([]float64, error) {
	record, err := t.reader.nextAnswer()
	if err != nil || !answers(record, request) {
		return nil, errTrailEnds
	}
	return answerIn(record), nil
}

// Score gives the next answer if it has the shape that the batch asks for. The
// points may differ from the recorded ones, since the unit cube follows the
// data's divergence, which other rules of reading change.
func (t *Trail) Score(_ context.Context, batch search.Batch) ([]search.Score, error) {
	record, err := t.reader.nextAnswer()
	if err != nil {
		return nil, err
	}
	scores, err := unflatten(answerIn(record))
	misshapen := func(score search.Score) bool {
		return batch.WantSlopes && score.Feasible && (len(score.Slopes) == 0 || len(score.Slopes[0]) != len(batch.Points[0]))
	}
	if err != nil || len(scores) != len(batch.Points) || slices.ContainsFunc(scores, misshapen) {
		return nil, errTrailEnds
	}
	return scores, nil
}

// savedResult is what a fit or aml left beside its checkpoint, unless it was killed.
type savedResult struct {
	Evaluations int
	Parameters  map[string]struct{ MLE float64 }
	Inputs      []align.Input
}

// readResult gives nothing for a result that is absent or damaged.
func readResult(dir string) (saved savedResult) {
	text, err := os.ReadFile(filepath.Join(dir, "result.json"))
	if err != nil || json.Unmarshal(text, &saved) != nil {
		return savedResult{}
	}
	return saved
}

// bestOfFormat1 takes the saved result's point, unless the run went on after that was written.
func (r *reader) bestOfFormat1(dir string, retrace Retrace) (best map[string]float64) {
	evaluations := 0
	if retrace != nil {
		best, evaluations = retrace(&Trail{r})
	}
	saved := readResult(dir)
	if len(saved.Parameters) == 0 || saved.Evaluations < evaluations {
		return best
	}
	best = map[string]float64{}
	for name, estimate := range saved.Parameters {
		best[name] = estimate.MLE
	}
	return best
}

// optionalInFormat1 lists the settings that a header of format 1 leaves out unless they are set,
// and the later ones that would change the model.
var optionalInFormat1 = strings.Fields(`format pair pop include exclude region all_contigs min_contig_length all_callable
	min_qual min_gq min_depth max_depth mask_lower_case indel_margin min_alignment_length unphased contig_lengths reference
	bin_size locus_length set fix bounds free free_sizes demes smoothing replicas bootstrap profile mu generation_time null_fix stop_after
	method simulations runs kernel simulator observed summaries sfs_bins haplotypes loci outgroup
	nuisances false_hets missed_hets mutation_map recombination_map transversions_only`)

// completeSettings lets a run of format 1 take the settings that it may need to
// pass today's checks: those that did not exist then, and enough refits.
func (h *Header) completeSettings(now Header) {
	if h.Settings == nil {
		return // it is damaged, and so differs from any run
	}
	for name, value := range now.Settings {
		group, _, _ := strings.Cut(name, ".")
		if _, set := h.Settings[name]; !set && !slices.Contains(optionalInFormat1, group) {
			h.Settings[name] = value
		}
	}
	if refits, _ := strconv.Atoi(h.Settings["bootstrap"]); refits > 0 && refits < numeric.LeastResamples {
		h.Settings["bootstrap"] = now.Settings["bootstrap"]
	}
}

// completeInputs fills in what format 1 leaves out: the masks' hashes, and
// aml's inputs. Whatever no result tells is taken to be as it is now.
func (h *Header) completeInputs(dir string, now Header) {
	h.Masks = now.Masks
	if h.Inputs == nil {
		h.Inputs = readResult(dir).Inputs
	}
	if h.Inputs == nil {
		h.Inputs = now.Inputs
	}
}
