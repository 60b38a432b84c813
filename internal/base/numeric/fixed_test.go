package numeric

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestAFixedSumIsAccurateInAnyOrderAndGrouping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		terms, exact := make([]float64, 1+random.IntN(100)), new(big.Float).SetPrec(400)
		var inOrder Fixed
		for i := range terms {
			terms[i] = math.Ldexp(2*random.Float64()-1, random.IntN(110)-62)
			exact.Add(exact, big.NewFloat(terms[i]))
			inOrder = inOrder.Plus(FixedOf(terms[i]))
		}
		var groups [3]Fixed
		for _, i := range random.Perm(len(terms)) {
			group := &groups[random.IntN(len(groups))]
			*group = group.Plus(FixedOf(terms[i]))
		}
		if shuffled := groups[2].Plus(groups[0]).Plus(groups[1]); shuffled != inOrder {
			t.Fatalf("the sum is %v in one order and %v in another", inOrder, shuffled)
		}
		want, _ := exact.Float64()
		if got := inOrder.Float(); math.Abs(got-want) > 0x1p-52*(math.Abs(want)+float64(len(terms))) {
			t.Fatalf("the sum is %v, not %v", got, want)
		}
	}
}
