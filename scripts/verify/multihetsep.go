package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// realMask gives the called stretches of human chromosomes 21 and 22, each from its first.
func (s *session) realMask() (masks [][]region.Interval, err error) {
	paths, err := filepath.Glob(filepath.Join(s.shared, "data/multihetsep/*chr2[12].multihetsep.txt.gz"))
	if err != nil {
		return nil, err
	}
	data, err := align.Load(s.ctx, paths, align.Options{Pair: "0,1"})
	if err != nil {
		return nil, err
	}
	for _, block := range data.Blocks() {
		called := sim.AppendCalled(nil, &block)
		for i := range called {
			called[i].Start -= block.Start
			called[i].End -= block.Start
		}
		masks = append(masks, called)
	}
	return masks, nil
}

// checkMultihetsep fits one pair from a VCF with its mask, and from multihetsep files that say less and less of that mask.
func checkMultihetsep(s *session) (missed error) {
	masks, err := s.realMask()
	if err != nil {
		return err
	}
	var length int64
	for _, mask := range masks {
		length = max(length, mask[len(mask)-1].End)
	}
	names, forms := []string{"split_time", "coal_rate", "recomb_rate"}, []string{"8 haplotypes", "2 haplotypes"}
	var shifts [2][3]float64
	for seed := s.firstSeed; seed < s.firstSeed+s.seeds; seed++ {
		contigs, err := s.scrm(coalescent{8, 0.001, 0.0008, "-I 2 4 4 -ej 0.05 2 1"}, len(masks), length, seed)
		if err != nil {
			return err
		}
		for i := range contigs {
			contigs[i].called = masks[i]
		}
		fits, err := s.fitEachForm(contigs)
		if err != nil {
			return err
		}
		for form := range forms {
			for k, name := range names {
				exact := fits[0][name]
				shifts[form][k] += math.Log(fits[1+form][name].Estimate/exact.Estimate) / exact.logError() / float64(s.seeds)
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

func (s *session) fitEachForm(contigs []contig) (fits []map[string]estimate, err error) {
	err = errors.Join(
		writeVCF(s.path("calls.vcf"), contigs, 4, nil, false), writeBED(s.path("mask.bed"), contigs),
		writeMultihetsep(s.path("eight.txt"), contigs, 0, 1, 2, 3, 4, 5, 6, 7), writeMultihetsep(s.path("two.txt"), contigs, 0, 4),
	)
	if err != nil {
		return nil, err
	}
	for _, data := range [][]string{
		{"--pair", "s0:0,s2:0", "--include", s.path("mask.bed"), s.path("calls.vcf")},
		{"--pair", "0,4", s.path("eight.txt")},
		{s.path("two.txt")},
	} {
		estimates, err := s.fit(append(data, "--model", "isolation")...)
		if err != nil {
			return nil, err
		}
		fits = append(fits, estimates)
	}
	return fits, nil
}
