package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnIMCoalHMMConfigFileGivesItsColumns(t *testing.T) {
	config := writeFile(t, "experiment.config", "# swarm\nalignments = "+exampleData+`
log_file = swarm.log
optimiser = particle_swarm
optimiser.particle_count = 12
optimiser.max_iterations = 25
model.states = 6
model.split_time.min = 0.0005
model.split_time.max = 0.002
model.recomb_rate.min = 0.4
model.recomb_rate.max = 0.4
`)
	out := run(t, "fit", config, "--region", "c1,c2", "--correct=false", "--output-format", "imcoalhmm").expect(t, 3, "line 3: log_file")
	header, row, _ := strings.Cut(out.stdout, "\n")
	var split, theta, rho, logLikelihood float64
	if _, err := fmt.Sscanf(row, "%g\t%g\t%g\t%g\n", &split, &theta, &rho, &logLikelihood); err != nil || header != "split.time\ttheta\trho\tlog.likelihood" {
		t.Fatalf("error %v in\n%s", err, out.stdout)
	}
	result := out.result(t)
	near(t, "split.time", split, 0.001, 0.3)
	near(t, "theta", theta, 2/result.Parameters["coal_rate"].MLE, 1e-11)
	near(t, "rho", rho, 0.4, 0)
	near(t, "log.likelihood", logLikelihood, result.LogLikelihood, 1e-11)
	if !strings.Contains(result.text, `"particle_count": 12`) {
		t.Errorf("the swarm's size is not recorded:\n%s", result.text)
	}
	run(t, "fit", exampleData, "--model", "size-history:4", "--output-format", "imcoalhmm").expect(t, 2, "one of IMCoalHMM's models")
}

func TestFitStopsOnSaturatedDivergence(t *testing.T) {
	run(t, "fit", "--model", "isolation", writeFile(t, "unrelated.txt", strings.Repeat("1 1 0 1 ", 500))).expect(t, 1, "saturated", "different=1500")
}
