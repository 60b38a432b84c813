package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// realMask gives the called stretches of human chromosomes 21 and 22, each from its first.
func (s *workspace) realMask() (masks [][]region.Interval) {
	paths := script.Must(filepath.Glob(filepath.Join(s.shared, "data/multihetsep/*chr2[12].multihetsep.txt.gz")))
	data := script.Must(align.Load(s.ctx, paths, align.Options{Pair: "0,1"}))
	for _, block := range data.Blocks() {
		called := sim.AppendCalled(nil, &block)
		for i := range called {
			called[i].Start -= block.Start
			called[i].End -= block.Start
		}
		masks = append(masks, called)
	}
	return masks
}

// checkMultihetsep fits one pair from a VCF with its mask, and from multihetsep files that say less and less of that mask.
func checkMultihetsep(s *workspace) (missed error) {
	masks := s.realMask()
	var length int64
	for _, mask := range masks {
		length = max(length, mask[len(mask)-1].End)
	}
	names, forms := []string{"split_time", "coal_rate", "recomb_rate"}, []string{"8 haplotypes", "2 haplotypes"}
	var shifts [2][3]float64
	for _, seed := range s.seedsOr(0) {
		contigs := s.scrm(coalescent{8, 0.001, 0.0008, "-I 2 4 4 -ej 0.05 2 1"}, len(masks), length, seed)
		for i := range contigs {
			contigs[i].called = masks[i]
		}
		const line = "fit --model isolation "
		mask, calls := s.write("mask.bed", asBED(contigs)), s.write("calls.vcf", asVCF(contigs, 4, nil, false))
		fromVCF := s.sound(line+"--pair s0:0,s2:0", "--include", mask, calls)
		eight := s.sound(line+"--pair 0,4", s.write("eight.txt", asMultihetsep(contigs, 0, 1, 2, 3, 4, 5, 6, 7)))
		two := s.sound(line, s.write("two.txt", asMultihetsep(contigs, 0, 4)))
		for form, fit := range []result{eight, two} {
			for k, name := range names {
				exact := fromVCF.Parameters[name]
				logError := math.Log(exact.High/exact.Low) / (2 * 1.96)
				shifts[form][k] += math.Log(fit.Parameters[name].Estimate/exact.Estimate) / logError / float64(s.seeds)
			}
		}
	}
	for form := range forms {
		for k, name := range names {
			fmt.Printf("%s, %s: %+.2f standard errors from the VCF's\n", forms[form], name, shifts[form][k])
			if !(math.Abs(shifts[form][k]) <= 0.5) {
				missed = errors.New("an estimate moves by over half a standard error")
			}
		}
	}
	return missed
}
