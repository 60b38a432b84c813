package e2e

import "testing"

// A run that another release stopped resumes from such a start.
func TestAStartOnAPlateauIsNoUninformedParameter(t *testing.T) {
	start := "isolation_period=0.001,migration_period=0.05,coal_rate=1000,migration_rate=50000,recomb_rate=0.4"
	r := succeed(t, uncorrected("--model", "iim", "--set", start, exampleData)...).result(t)
	near(t, "recomb_rate", r.Parameters["recomb_rate"].MLE, 0.35, 0.4)
}
