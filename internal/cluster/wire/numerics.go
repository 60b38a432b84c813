package wire

import (
	"fmt"
	"math"
	"slices"
)

// Machines that agree this closely on the self-test may share a fit.
const selfTestTolerance = 1e-9

// Numerics identifies the arithmetic of one build on one machine.
type Numerics struct {
	Version  int       `json:"version"`
	SelfTest []float64 `json:"self_test"`
}

// Equal reports whether two machines are expected to give the same bits.
func (n Numerics) Equal(other Numerics) bool {
	return n.Version == other.Version && slices.Equal(n.SelfTest, other.SelfTest)
}

// Admit says why the other machine's results cannot be mixed with ours, if so.
func (n Numerics) Admit(other Numerics) error {
	if other.Version != n.Version || len(other.SelfTest) != len(n.SelfTest) {
		return fmt.Errorf("it runs another release (numerics version %d; ours is %d)", other.Version, n.Version)
	}
	for i, want := range n.SelfTest {
		if got := other.SelfTest[i]; math.Abs(got-want) > selfTestTolerance*math.Abs(want) {
			return fmt.Errorf("its self-test gave %v, not %v", got, want)
		}
	}
	return nil
}
