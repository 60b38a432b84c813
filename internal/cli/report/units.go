package report

import (
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// units labels axes in the most familiar way that a scale allows.
type units struct{ scaling.Scale }

// timeAxis has no range yet. All axes of time come from here, so that their ticks read alike.
func (u units) timeAxis() chart.Axis {
	if u.TimeUnit() == scaling.Years {
		return chart.Axis{Label: "time before present", Words: chart.YearsAgo}
	}
	return chart.Axis{Label: result.TimeAgo(u.Scale), Words: chart.Brief}
}

func (u units) sizeLabel() string {
	if u.Mu == 0 {
		return "theta = 4 Ne mu"
	}
	return "effective size, Ne"
}

func (u units) migrationLabel() string {
	if u.Mu == 0 {
		return "migration rate, m/mu"
	}
	return "migration per generation"
}

// assumptions words a scale that has a mutation rate.
func (u units) assumptions() string {
	text := "This page assumes " + result.WithRange(u.Mu, u.MuRange) + " mutations per site per generation"
	if u.GenerationTime != 0 {
		text += " and " + result.WithRange(u.GenerationTime, u.GenerationTimeRange) + " years per generation"
	}
	if u.HasRange() {
		return text + ". In brackets are 95% ranges, which any intervals in these units include."
	}
	return text + ". The intervals do not allow for error in these units; a range LOW:HIGH for either would add it."
}
