package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/sim/simfile"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

const humanSplit = "--model isolation --set split_time=5e-5,coal_rate=2000,recomb_rate=0.8"

// simulateDiploids writes a VCF with half of them in each of two populations, and gives the arguments that read it.
func (s *workspace) simulateDiploids(count int, flags string, like ...string) []string {
	line := strings.Fields(fmt.Sprintf("simulate --overwrite %s --haplotypes %d,%[2]d %s", humanSplit, count, flags))
	script.Must(s.coalswarm(append(append(line, "-o", s.path("sample.vcf.gz")), like...)...))
	s.save("samples.tsv", func(w io.Writer) {
		numbered(count/2, "pop1_%d A\n")(w)
		numbered(count/2, "pop2_%d B\n")(w)
	})
	return []string{"--pop-table", s.path("samples.tsv"), s.path("sample.vcf.gz")}
}

// fitDiploids prints a default fit's split and what it cost, with or without phase.
func (s *workspace) fitDiploids(count int, phase string, data ...string) cost {
	fit := s.sound("fit --model isolation "+phase, data...)
	split := fit.Parameters["split_time"]
	fmt.Printf("%4d diploids, %-10s %6.1f s %5.0f MB; split_time %.3g (%.3g to %.3g)\n",
		count, phase, fit.cost.seconds, fit.cost.megabytes, split.Estimate, split.Low, split.High)
	return fit.cost
}

// checkSampleScaling allows a larger sample half as much again for each diploid.
func checkSampleScaling(s *workspace) (missed error) {
	const slack, mostPhased = 1.5, 200
	size := fmt.Sprintf("--chromosomes 4 --length %d", cmp.Or(s.megabases, 20)*250_000)
	counts, first := []int{20, 200, 1000}, map[string]cost{}
	for _, count := range counts {
		data := append(s.simulateDiploids(count, size), "--all-callable")
		for _, phase := range []string{"--unphased", "--phased"} {
			if phase == "--phased" && count > mostPhased {
				continue
			}
			took, allowed := s.fitDiploids(count, phase, data...), slack*float64(count)/float64(counts[0])
			first[phase] = cmp.Or(first[phase], took)
			missed = errors.Join(missed, target(took.seconds <= allowed*first[phase].seconds && took.megabytes <= allowed*first[phase].megabytes,
				"%d diploids, %s: the cost grows faster than the sample", count, phase))
		}
	}
	return missed
}

// checkLargeSample fits 20 diploids under the mask of the real human files, taken twice, which spans over 1 Gbp.
func checkLargeSample(s *workspace) (missed error) {
	const count, mostMegabytes = 20, 2000
	paths := script.Must(filepath.Glob(filepath.Join(s.shared, "data/multihetsep/*.gz")))
	s.save("twice.multihetsep.txt", func(w io.Writer) {
		for _, prefix := range []string{"a", "b"} {
			for _, path := range paths {
				text := script.Must(textio.Open(path))
				lines := bufio.NewScanner(text)
				for lines.Scan() {
					fmt.Fprintln(w, prefix+lines.Text())
				}
				script.Require(errors.Join(lines.Err(), text.Close()))
			}
		}
	})
	data := s.simulateDiploids(count, "--pair 0,1", s.path("twice.multihetsep.txt"))
	data = append(data, "--include", simfile.CallablePath(s.path("sample.vcf.gz")))
	for _, phase := range []string{"--unphased", "--phased"} {
		if s.wants(phase[2:]) {
			missed = errors.Join(missed, target(s.fitDiploids(count, phase, data...).megabytes <= mostMegabytes, "%s takes over 2 GB", phase))
		}
	}
	return missed
}
