package demes

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
)

// The file that Encode writes.
type (
	document struct {
		TimeUnits      string            `yaml:"time_units"`
		GenerationTime float64           `yaml:"generation_time"`
		Metadata       metadata          `yaml:"metadata"`
		Demes          []*demeEntry      `yaml:"demes"`
		Migrations     []*migrationEntry `yaml:"migrations,omitempty"`
		Pulses         []pulseEntry      `yaml:"pulses,omitempty"`
	}
	metadata struct {
		Mu            float64  `yaml:"mutation_rate"`
		Recombination float64  `yaml:"recombination_rate"`
		Sampled       []string `yaml:"sampled_demes,flow"`
	}
	demeEntry struct {
		Name        string       `yaml:"name"`
		Ancestors   []string     `yaml:"ancestors,flow,omitempty"`
		Proportions []float64    `yaml:"proportions,flow,omitempty"`
		StartTime   float64      `yaml:"start_time,omitempty"`
		Epochs      []epochEntry `yaml:"epochs"`
	}
	epochEntry struct {
		EndTime   float64 `yaml:"end_time"`
		StartSize float64 `yaml:"start_size"`
		EndSize   float64 `yaml:"end_size,omitempty"`
		// SizeFunction is empty for constant and exponential, which need no name.
		SizeFunction string `yaml:"size_function,omitempty"`
	}
	migrationEntry struct {
		Source    string  `yaml:"source"`
		Dest      string  `yaml:"dest"`
		Rate      float64 `yaml:"rate"`
		StartTime float64 `yaml:"start_time"`
		EndTime   float64 `yaml:"end_time"`
	}
	pulseEntry struct {
		Sources     []string  `yaml:"sources,flow"`
		Dest        string    `yaml:"dest"`
		Proportions []float64 `yaml:"proportions,flow"`
		Time        float64   `yaml:"time"`
	}
)

// Encode writes a demography as Demes YAML: in years, or in generations if
// generationTime is 0. The names are those of the sampled populations, which
// lead the first epoch; without names, all of its populations are sampled. It
// fails for the few histories that Demes cannot hold, such as a migration rate
// above one per generation.
func Encode(d demography.Demography, populationNames []string, mu, generationTime float64) ([]byte, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	if !(mu > 0) {
		return nil, errors.New("writing Demes needs a mutation rate")
	}
	w := writer{mu: mu, taken: map[string]bool{}, latest: map[[2]*demeEntry]*migrationEntry{}, document: document{
		TimeUnits: "years", GenerationTime: generationTime,
		Metadata: metadata{Mu: mu, Recombination: d.RecombRate * mu},
	}}
	if generationTime == 0 {
		w.TimeUnits, w.GenerationTime = "generations", 1
	}
	for i := range d.Epochs[0].Populations() {
		name := fmt.Sprintf("pop%d", i+1)
		if i < len(populationNames) && populationNames[i] != "" {
			name = populationNames[i]
		}
		w.current = append(w.current, w.newDeme(name))
		if i < len(populationNames) || len(populationNames) == 0 {
			w.Metadata.Sampled = append(w.Metadata.Sampled, w.current[i].Name)
		}
	}
	end := 0.0
	for i := range d.Epochs {
		if i > 0 {
			w.enter(&d.Epochs[i], d.Parents(i), end)
		}
		// Demes has no epochs of length 0, so one gets a length too short to matter.
		start := max(d.End(i)/mu*w.GenerationTime, end*(1+1e-12)+1e-9)
		if err := w.addEpoch(&d.Epochs[i], d.End(i)-d.Epochs[i].Start, start, end); err != nil {
			return nil, err
		}
		end = start
	}
	return w.marshal()
}

// writer builds a document from the present backwards.
type writer struct {
	document
	mu    float64
	taken map[string]bool
	// current holds the deme of each population in the epoch reached.
	current []*demeEntry
	// latest holds the migration last written for each source and dest.
	latest map[[2]*demeEntry]*migrationEntry
}

var notInName = regexp.MustCompile(`[^\pL\p{Nd}_]`)

func (w *writer) newDeme(wanted string) *demeEntry {
	stem := notInName.ReplaceAllString(wanted, "_")
	if !identifier.MatchString(stem) {
		stem = "pop" + stem
	}
	name := stem
	for i := 2; w.taken[name]; i++ {
		name = fmt.Sprintf("%s%d", stem, i)
	}
	w.taken[name] = true
	w.Demes = append(w.Demes, &demeEntry{Name: name})
	return w.Demes[len(w.Demes)-1]
}

func (w *writer) addEpoch(e *demography.Epoch, length, start, end float64) error {
	for i, d := range w.current {
		entry := epochEntry{EndTime: end, StartSize: 1 / (2 * w.mu * e.CoalRateAfter(i, length))}
		if size := 1 / (2 * w.mu * e.CoalRates[i]); size != entry.StartSize {
			entry.EndSize = size
		}
		if entry.EndSize != 0 && e.Linear[i] {
			entry.SizeFunction = "linear"
		}
		if entry.EndSize != 0 && math.IsInf(length, 1) {
			return errors.New("growth that never started cannot be written as Demes")
		}
		if n := len(d.Epochs); n == 0 || entry.EndSize != 0 || d.Epochs[n-1].EndSize != 0 || d.Epochs[n-1].StartSize != entry.StartSize {
			d.Epochs = append(d.Epochs, entry)
		}
		total := 0.0
		for j, source := range w.current {
			// Lineages that move from i to j are genes that went from j to i.
			rate, pair := e.MigrationRate(i, j)*w.mu, [2]*demeEntry{source, d}
			if m := w.latest[pair]; m != nil && m.Rate == rate && m.StartTime == end {
				m.StartTime = start
			} else if rate > 0 {
				w.latest[pair] = &migrationEntry{source.Name, d.Name, rate, start, end}
				w.Migrations = append(w.Migrations, w.latest[pair])
			}
			total += rate
		}
		if total > 1 {
			return fmt.Errorf("migration into %s is %g per generation, and Demes allows at most 1", d.Name, total)
		}
	}
	return nil
}

// enter crosses into an older epoch. A deme goes on if its parent is
// its own, and otherwise starts here from its ancestors.
func (w *writer) enter(e *demography.Epoch, parents []int, time float64) {
	older := make([]*demeEntry, e.Populations())
	for i, d := range w.current {
		if goesOn(e, parents, i) {
			older[parents[i]] = d
		}
	}
	for j := range older {
		if older[j] == nil {
			name := "unsampled"
			for i, d := range w.current {
				if e.Origin(i, j) > 0 && !slices.Contains(older, d) {
					name = "ancestor"
				}
			}
			older[j] = w.newDeme(name)
		}
	}
	for i, d := range w.current {
		var names []string
		var proportions []float64
		for j, source := range older {
			if source != d && e.Origin(i, j) > 0 {
				names, proportions = append(names, source.Name), append(proportions, e.Origin(i, j))
			}
		}
		switch {
		case !slices.Contains(older, d):
			d.Ancestors, d.StartTime = names, time
			if len(names) > 1 {
				d.Proportions = proportions
			}
		case names != nil:
			w.Pulses = append(w.Pulses, pulseEntry{names, d.Name, proportions, time})
		}
	}
	w.current = older
}

// goesOn reports whether recent population i can be one deme with its parent. No other
// may merge with it, nor draw on it during a pulse, or the order of events would matter.
func goesOn(e *demography.Epoch, parents []int, i int) bool {
	whole := e.Origin(i, parents[i]) == 1
	for other := range parents {
		share := e.Origin(other, parents[i])
		if other != i && share > 0 && (!whole || share == 1) {
			return false
		}
	}
	return true
}

func (w *writer) marshal() ([]byte, error) {
	w.Demes = ancestorsFirst(w.Demes)
	for _, d := range w.Demes {
		slices.Reverse(d.Epochs)
	}
	slices.Reverse(w.Pulses)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(w.document), encoder.Close())
	return text.Bytes(), err
}

// ancestorsFirst is the order that Demes requires. It moves as little as it
// can, so that today's demes usually keep the order of the populations.
func ancestorsFirst(demes []*demeEntry) (ordered []*demeEntry) {
	waiting := map[string]*demeEntry{}
	for _, d := range demes {
		waiting[d.Name] = d
	}
	var place func(name string)
	place = func(name string) {
		if d := waiting[name]; d != nil {
			delete(waiting, name)
			for _, ancestor := range d.Ancestors {
				place(ancestor)
			}
			ordered = append(ordered, d)
		}
	}
	for _, d := range demes {
		place(d.Name)
	}
	return ordered
}
