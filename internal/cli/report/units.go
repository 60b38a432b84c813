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
