package report

import (
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// units states times and sizes in the most familiar way that a scale allows.
type units struct{ scaling.Scale }

func (u units) time(substitutions float64) float64 {
	scaled := u.Convert(demography.Time, substitutions)
	for _, unit := range scaling.Units {
		if value, known := scaled[unit]; known {
			return value
		}
	}
	return substitutions
}

func (u units) timeLabel() string {
	switch {
	case u.GenerationTime != 0:
		return "years ago"
	case u.Mu != 0:
		return "generations ago"
	}
	return "time ago (substitutions per site)"
}

func (u units) size(coalRate float64) float64 {
	if u.Mu == 0 {
		return 2 / max(coalRate, demography.MinRate)
	}
	return u.Convert(demography.CoalRate, coalRate)[scaling.DiploidSize]
}

func (u units) sizeLabel() string {
	if u.Mu == 0 {
		return "theta = 4 Ne mu"
	}
	return "effective size, Ne"
}
