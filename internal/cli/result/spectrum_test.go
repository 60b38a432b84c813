package result

import (
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/fit"
)

func spectrumOf(cells ...[3]float64) Spectrum {
	s := Spectrum{SpectrumFit: &fit.SpectrumFit{Weight: 0.1, Haplotypes: []int{2 * len(cells)}}, Populations: []string{"=a\tb"}}
	for i, c := range cells {
		s.Cells = append(s.Cells, fit.SpectrumCell{Counts: []int{i + 1}, Observed: c[0], Expected: c[1], StandardError: c[2]})
	}
	return s
}

func TestACellMisfitsOnlyIfItIsOffInBothWays(t *testing.T) {
	s := spectrumOf(
		[3]float64{1_050_000, 1_000_000, 3000}, // many errors, but only 5%
		[3]float64{130, 100, 35},               // 30%, but one error
		[3]float64{0, 60, 0},                   // it has no error of its own, and sites come in clumps of ten
		[3]float64{13_000, 10_000, 360},
		[3]float64{20_000, 10_000, 450},
	)
	if got := s.Misfits(); !slices.Equal(got, []int{4, 3}) {
		t.Errorf("the misfits are %v", got)
	}
	if finding := s.Finding(); !strings.Contains(finding, "2 of its 5 cells") || !strings.Contains(finding, "20,000, against 10,000") {
		t.Error(finding)
	}
}

func TestAShortSpectrumIsNotJudgedAndItsTableHasNoNaN(t *testing.T) {
	s := spectrumOf([3]float64{900, 100, 0}, [3]float64{0, 0, 0})
	if s.Misfits() != nil || !strings.Contains(s.Finding(), "not judged") {
		t.Error(s.Finding())
	}
	want := "count_%3Da%09b\tobserved\tstandard_error\texpected\tratio\tmisfit\n1\t900\tNA\t100\t9\tNA\n2\t0\tNA\t0\tNA\tNA\n"
	if got := string(s.table().File("").Content); got != want {
		t.Errorf("the table is\n%s", got)
	}
}
