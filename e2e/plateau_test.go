package e2e

import "testing"

// A run that another release stopped resumes from such a start.
func TestAStartOnAPlateauIsNoUninformedParameter(t *testing.T) {
	start := "isolation_period=0.0003344,migration_period=0.01289,coal_rate=228500,recomb_rate=76.71,migration_rate=1658"
	r := succeed(t, uncorrected("--model", "iim", "--set", start, exampleData)...).result(t)
	near(t, "recomb_rate", r.Parameters["recomb_rate"].MLE, 0.35, 0.4)
}
