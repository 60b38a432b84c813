package summary

import "testing"

func TestThinningKeepsEnoughLociAndDifferences(t *testing.T) {
	short := func(copies int) Locus { return Locus{Copies: copies, Callable: []int64{0, 1000}} }
	for _, c := range []struct {
		name      string
		loci      []Locus
		diversity float64
		want      int
	}{
		{"few loci", []Locus{short(100)}, 5, 1},
		{"some loci", []Locus{short(400)}, 5, 6},
		{"many loci", []Locus{short(100_000)}, 5, mostThinning},
		{"few differences", []Locus{short(2000)}, 0.1, 3},
		{"no known differences", []Locus{short(2000)}, 0, 1},
		{"one chromosome among scraps", []Locus{short(2000), {Copies: 1, Callable: []int64{0, 1e6}}}, 5, 1},
	} {
		design := Design{Loci: c.loci}
		if got := design.Thinning(c.diversity); got != c.want {
			t.Errorf("%s: the thinning is %d, want %d", c.name, got, c.want)
		}
	}
}
