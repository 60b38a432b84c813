package fit

import (
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestMissingPairsAreNamedInWords(t *testing.T) {
	testenv.WantError(t, &MissingPairsError{Model: "separation", Pairs: []string{"11", "12"}},
		"no two haplotypes to compare within the first population or between the first population and the second")
}
