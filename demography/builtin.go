package demography

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The largest K of the numbered models.
const (
	MaxEpochsK      = 30
	MaxSizeHistoryK = 200
)

// ErrUnknownModel means that no built-in model has a name.
var ErrUnknownModel = errors.New("unknown model")

// BuiltIn lists the models that Named knows.
func BuiltIn() []string {
	return []string{"isolation", "iim", "epochs:K", "size-history[:K]", "separation[:K]"}
}

// Named returns the built-in model with the given name.
func Named(name string) (*Model, error) {
	family, count, hasCount := strings.Cut(strings.ReplaceAll(strings.ToLower(name), "_", "-"), ":")
	withK := func(build func(int) *Model, least, most, usual int) (*Model, error) {
		k, err := strconv.Atoi(strings.TrimSpace(count))
		if err != nil || k < least || k > most {
			return nil, fmt.Errorf("model %q needs a number from %d to %d, as in %s:%d", name, least, most, family, usual)
		}
		return build(k), nil
	}
	switch {
	case family == "isolation" && !hasCount:
		return Isolation(), nil
	case family == "iim" && !hasCount:
		return IIM(), nil
	case family == "epochs":
		return withK(Epochs, 1, MaxEpochsK, 2)
	case family == "size-history" && !hasCount:
		return SizeHistory(usualSizeHistoryK), nil
	case family == "size-history":
		return withK(SizeHistory, 1, MaxSizeHistoryK, usualSizeHistoryK)
	case family == "separation" && !hasCount:
		return Separation(usualSeparationK), nil
	case family == "separation":
		return withK(Separation, MinSeparationK, MaxSeparationK, usualSeparationK)
	}
	return nil, fmt.Errorf("%w %q; the models are %s", ErrUnknownModel, name, strings.Join(BuiltIn(), ", "))
}

// Isolation is a clean split of one population into two of its own size.
func Isolation() *Model {
	return &Model{
		Name:       "isolation",
		Parameters: []Parameter{{"split_time", Time}, {"coal_rate", CoalRate}, {"recomb_rate", RecombRate}},
		Build: func(p []float64) Demography {
			split := p[0]
			coal := p[1]
			recomb := p[2]
			return Demography{RecombRate: recomb, Epochs: []Epoch{
				{CoalRates: []float64{coal, coal}},
				{Start: split, CoalRates: []float64{coal}},
			}}
		},
	}
}

// IIM is isolation with initial migration: after the split the populations
// exchange migrants for a period, and are isolated from then to the present.
func IIM() *Model {
	return &Model{
		Name: "iim",
		Parameters: []Parameter{
			{"isolation_period", Time}, {"migration_period", Time},
			{"coal_rate", CoalRate}, {"recomb_rate", RecombRate}, {"migration_rate", MigrationRate},
		},
		Derived: []Derived{splitTime()},
		Build: func(p []float64) Demography {
			isolation := p[0]
			period := p[1]
			coal := p[2]
			recomb := p[3]
			migration := p[4]
			return Demography{RecombRate: recomb, Epochs: []Epoch{
				{CoalRates: []float64{coal, coal}},
				{Start: isolation, CoalRates: []float64{coal, coal}, Migration: symmetric(migration)},
				{Start: isolation + period, CoalRates: []float64{coal}},
			}}
		},
	}
}

// Epochs is IIM with k epochs in each of its three phases. Every epoch has its
// own coalescence rate, and its own migration rate where there is migration.
// The two periods are cut into equal lengths, and the ancestral phase so that
// a pair which reaches it is equally likely to coalesce in each epoch.
func Epochs(k int) *Model {
	parameters := []Parameter{{"isolation_period", Time}, {"migration_period", Time}, {"recomb_rate", RecombRate}}
	parameters = append(parameters, numbered("coal_rate", CoalRate, 3*k)...)
	parameters = append(parameters, numbered("migration_rate", MigrationRate, k)...)
	return &Model{
		Name:       fmt.Sprintf("epochs:%d", k),
		Parameters: parameters,
		Neighbours: consecutive(3, 3*k),
		Derived:    []Derived{splitTime()},
		Build: func(p []float64) Demography {
			isolation := p[0]
			period := p[1]
			coal := p[3:]
			migration := p[3+3*k:]
			epochs := make([]Epoch, 3*k)
			ancestral := isolation + period
			for j := range k {
				share := float64(j) / float64(k)
				epochs[j] = Epoch{Start: share * isolation, CoalRates: []float64{coal[j], coal[j]}}
				epochs[k+j] = Epoch{
					Start: isolation + share*period, CoalRates: []float64{coal[k+j], coal[k+j]}, Migration: symmetric(migration[j]),
				}
				epochs[2*k+j] = Epoch{Start: ancestral, CoalRates: []float64{coal[2*k+j]}}
				if left := float64(k - j); left > 1 {
					ancestral += math.Log(left/(left-1)) / coal[2*k+j]
				}
			}
			return Demography{RecombRate: p[2], Epochs: epochs}
		},
	}
}

// One genome tells of sizes between these multiples of its mean coalescence time.
const (
	recentReach  = 1.0 / 80
	ancientReach = 8
)

const (
	// humanMeanTime is the time scale of a model that has not yet been given that of the data.
	humanMeanTime     = 0.0005
	usualSizeHistoryK = 31
)

// SizeHistory is one population with its own size in each of k epochs, which
// are evenly spaced in log time. The spacing follows the data: until
// [Model.ForMeanTime] is called it suits a mean coalescence time of 0.0005,
// about that of humans.
//
// One genome cannot tell neighbouring epochs apart, and free sizes swing
// tenfold between them. So the model penalises the absolute steps in log size,
// which costs a given curve the same however finely it is cut.
func SizeHistory(k int) *Model { return sizeHistory(k, humanMeanTime) }

func sizeHistory(k int, meanTime float64) *Model {
	m := &Model{
		Name:        fmt.Sprintf("size-history:%d", k),
		Parameters:  append(numbered("coal_rate", CoalRate, k), Parameter{"recomb_rate", RecombRate}),
		Populations: []string{"population"},
		Scaled:      func(meanTime float64) *Model { return sizeHistory(k, meanTime) },
	}
	m.tie(consecutive(0, k), sizeStepWeight)
	starts := make([]float64, k)
	for i, p := range numbered("epoch_start", Time, k)[1:] {
		// The middles of k-1 equal parts, so that few epochs keep away from the ends.
		start := meanTime * recentReach * math.Pow(ancientReach/recentReach, (float64(i)+0.5)/float64(k-1))
		starts[i+1] = start
		m.Derived = append(m.Derived, Derived{p, func([]float64) float64 { return start }})
	}
	m.Build = func(p []float64) Demography {
		epochs := make([]Epoch, k)
		for i, start := range starts {
			epochs[i] = Epoch{Start: start, CoalRates: []float64{p[i]}}
		}
		return Demography{RecombRate: p[k], Epochs: epochs}
	}
	return m
}

// numbered lists the parameters stem_1 to stem_count.
func numbered(stem string, kind Kind, count int) []Parameter {
	parameters := make([]Parameter, count)
	for i := range parameters {
		parameters[i] = Parameter{fmt.Sprintf("%s_%d", stem, i+1), kind}
	}
	return parameters
}

// splitTime is the sum of the two periods that lead a model's parameters.
func splitTime() Derived {
	return Derived{Parameter{"split_time", Time}, func(p []float64) float64 { return p[0] + p[1] }}
}

func symmetric(rate float64) [][]float64 { return [][]float64{{0, rate}, {rate, 0}} }
