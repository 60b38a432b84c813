package summary

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// addSites takes a site from each text: 1 is derived, 0 ancestral and . missing.
func addSites(tally *Tally, sites ...string) {
	for _, site := range sites {
		carriers, missing := NewSet(len(site)), NewSet(len(site))
		for i, call := range site {
			if call == '.' {
				Insert(missing, i)
			}
			if call != '0' { // what a missing haplotype carries must not matter
				Insert(carriers, i)
			}
		}
		tally.Add(carriers, Coverage{Missing: missing}, 1)
	}
	tally.EndLocus()
}

func tallyOf(t *testing.T, haplotypes []int, bins int, names ...string) *Tally {
	t.Helper()
	tally, err := (&Design{Haplotypes: haplotypes, Statistics: names, Bins: bins}).Tally()
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

func wantValues(t *testing.T, tally *Tally, want ...float64) {
	t.Helper()
	got := tally.AppendValues(nil)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(b)) }) {
		t.Errorf("%v\n got %v\nwant %v", tally.Names(), got, want)
	}
}

func TestASmallSampleByHand(t *testing.T) {
	tally := tallyOf(t, []int{2, 2}, 0, "S", "s1", "thetaW", "theta-W2", "pi", "pi1", "dxy", "fst", "tajima_d", "sfs", "folded_sfs", "joint_sfs", "folded_joint_sfs")
	addSites(tally, "1000", "1100", "0111", "1010", "1111", "0000")
	addSites(tally)
	// For n = 4, e1 = 2/363 and e2 = 83/30855.
	tajima := (14.0/6 - 24.0/11) / math.Sqrt(4*2.0/363+12*83.0/30855)
	wantValues(t, tally, 4, 3, 12.0/11, 0.5, 7.0/6, 1.5, 1.25, 1-4/5.0, tajima/2,
		1, 2, 1 /**/, 2, 2 /**/, 0, 0, 1, 1, 1, 1, 0 /**/, 0, 1, 2, 1)
	if got := strings.Join(tally.Names()[21:], " "); got != "folded_joint_sfs_0_1 folded_joint_sfs_0_2 folded_joint_sfs_1_0 folded_joint_sfs_1_1" {
		t.Errorf("the folded cells are %s", got)
	}
	tally.Reset()
	addSites(tally)
	wantValues(t, tally, make([]float64, 25)...)
}

func randomSites(random *rand.Rand, haplotypes int, missing float64) (sites []string) {
	for range 60 {
		site, frequency := make([]byte, haplotypes), random.Float64()
		for i := range site {
			if site[i] = '0'; random.Float64() < missing {
				site[i] = '.'
			} else if random.Float64() < frequency {
				site[i] = '1'
			}
		}
		sites = append(sites, string(site))
	}
	return sites
}

// differing is the share of called pairs, one from each text, that differ.
func differing(a, b string, same bool) float64 {
	var differences, pairs float64
	for i := range a {
		for j := range b {
			if a[i] != '.' && b[j] != '.' && (!same || i != j) {
				if pairs++; a[i] != b[j] {
					differences++
				}
			}
		}
	}
	return differences / max(pairs, 1)
}

func TestAgreesWithComparingEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		a, b, c := 2+random.IntN(70), 2+random.IntN(5), 2+random.IntN(70)
		sites := randomSites(random, a+b+c, random.Float64()/2)
		var pi, pi2, pi3, dxy23, watterson float64
		for _, site := range sites {
			second, third := site[a:a+b], site[a+b:]
			pi, dxy23 = pi+differing(site, site, true), dxy23+differing(second, third, false)
			pi2, pi3 = pi2+differing(second, second, true), pi3+differing(third, third, true)
			if harmonic := 0.0; differing(second, second, true) > 0 {
				for i := 1; i < b-strings.Count(second, "."); i++ {
					harmonic += 1 / float64(i)
				}
				watterson += 1 / harmonic
			}
		}
		tally := tallyOf(t, []int{a, b, c}, 0, "pi", "pi2", "dxy23", "F_ST23", "theta_W2")
		addSites(tally, sites...)
		wantValues(t, tally, pi, pi2, dxy23, 1-(pi2+pi3)/(2*dxy23), watterson)
	}
}

func TestFoldedSpectraIgnoreWhichAlleleIsDerived(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		haplotypes, bins := []int{2 + random.IntN(12), 1 + random.IntN(12)}, random.IntN(6)
		sites := randomSites(random, haplotypes[0]+haplotypes[1], float64(random.IntN(2))/4)
		one := tallyOf(t, haplotypes, bins, "S", "folded_sfs", "folded_sfs1", "folded_joint_sfs")
		other := tallyOf(t, haplotypes, bins, "S", "folded_sfs", "folded_sfs1", "folded_joint_sfs")
		addSites(one, sites...)
		for i, site := range sites {
			sites[i] = strings.NewReplacer("0", "1", "1", "0").Replace(site)
		}
		addSites(other, sites...)
		wantValues(t, one, other.AppendValues(nil)...)
		total := 0.0
		for _, count := range one.spectra[0].cells {
			total += count
		}
		if want := one.total[pooled].sites; total != want {
			t.Errorf("%v: the spectrum holds %g of %g sites", haplotypes, total, want)
		}
	}
}

func TestTypedSpectraAreFoldedAndBinned(t *testing.T) {
	tally := tallyOf(t, []int{6}, 2, "sfs", "folded_sfs")
	if got := strings.Join(tally.Names(), " "); got != "sfs_1 sfs_2 folded_sfs_1 folded_sfs_2" {
		t.Errorf("the cells are %s", got)
	}
	for _, c := range []struct {
		name        string
		typed, want []float64
	}{
		{"sfs", []float64{16, 8, 4, 2, 1}, []float64{16, 15}},
		{"sfs", []float64{99, 16, 8, 4, 2, 1, 99}, []float64{16, 15}},
		{"folded_sfs", []float64{17, 10, 4}, []float64{17, 14}},
		{"folded_sfs", []float64{99, 16, 8, 4, 2, 1, 99}, []float64{17, 14}},
		{"sfs", []float64{1, 2, 3, 4, 5, 6}, nil},
		{"sfs", []float64{1, 2, -3, 4, 5}, nil},
	} {
		if got, err := tally.Typed(c.name, c.typed); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s %v gives %v, %v", c.name, c.typed, got, err)
		}
	}
}

func TestDiversity(t *testing.T) {
	tally := tallyOf(t, []int{4}, 0, "tajima_D", "sfs", "pi")
	// Eleven sites in two loci of four haplotypes give Watterson's theta as 3.
	for pi, want := range map[float64]float64{2: 3, 4: 4} {
		if got := tally.Diversity([]float64{9, 6, 3, 2, pi}, 2); math.Abs(got-want) > 1e-12 {
			t.Errorf("with pi = %g it is %g, want %g", pi, got, want)
		}
	}
}

func TestRefusesWhatTheSampleCannotGive(t *testing.T) {
	for _, name := range []string{"F_ST", "pi2", "tajima_D", "s"} {
		if err := tallyOf(t, []int{3}, 0, "S").Select(name, 0); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
