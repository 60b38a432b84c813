package amlrun

import (
	"strconv"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
	"github.com/coalswarm/coalswarm/search"
)

// exampleModel returns one of the three models of Bertl, Ewing and Futschik, or nil.
func exampleModel(name string) *model {
	theta := config.Parameter{Parameter: demography.Parameter{Name: "theta"}} // its range follows the data
	switch name {
	case "theta":
		return &model{
			name: name, simulator: simulators.Coalescent, populations: 1, perLocus: constantSize,
			parameters: []config.Parameter{theta, held("rho", 0)},
		}
	case "im":
		return &model{
			name: name, simulator: simulators.Coalescent, populations: 2, perLocus: isolationWithMigration,
			parameters: []config.Parameter{
				theta, free("migration", 0.1, 20), free("size_ratio", 0.1, 10), held("split", 0.5), held("rho", 0),
			},
		}
	case "normal":
		m := &model{name: name, simulator: simulators.Normal}
		for i := range simulators.NormalSize {
			m.parameters = append(m.parameters, free("mu"+strconv.Itoa(i+1), -5, 5))
		}
		return m
	}
	return nil
}

func free(name string, low, high float64) config.Parameter {
	bound := search.Between(low, high)
	return config.Parameter{Parameter: demography.Parameter{Name: name}, Bound: &bound}
}

func held(name string, value float64) config.Parameter {
	return config.Parameter{Parameter: demography.Parameter{Name: name}, Value: value, Fixed: true}
}

// In ms's units, theta = 4 N mu and rho = 4 N r are for the whole locus and time
// is in 4N generations, which is theta/bases substitutions per site.

// constantSize is `ms -t theta -r rho`.
func constantSize(bases float64) func([]float64) demography.Demography {
	return func(values []float64) demography.Demography {
		theta, rho := values[0], values[1]
		return demography.Demography{
			RecombRate: max(rho/theta, demography.MinRate), Epochs: []demography.Epoch{{CoalRates: []float64{2 * bases / theta}}},
		}
	}
}

// isolationWithMigration adds `-I 2 n1 n2 migration -n 1 size_ratio -ej split 1 2`.
func isolationWithMigration(bases float64) func([]float64) demography.Demography {
	return func(values []float64) demography.Demography {
		theta := values[0]
		migration := values[1]
		ratio := values[2]
		split := values[3]
		rho := values[4]
		unit := theta / bases
		return demography.Demography{RecombRate: max(rho/theta, demography.MinRate), Epochs: []demography.Epoch{
			{CoalRates: []float64{2 / (unit * ratio), 2 / unit}, Migration: [][]float64{{0, migration / unit}, {migration / unit, 0}}},
			{Start: split * unit, CoalRates: []float64{2 / unit}},
		}}
	}
}
