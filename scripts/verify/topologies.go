package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// treeLine captures the length of one of scrm's trees, and its first two leaves that are sisters.
var treeLine = regexp.MustCompile(`^\[([0-9.e+-]+)\].*?\(([123]):[0-9.e+-]+,([123]):`)

// trueTopologies has one for each base, numbered as decode's columns are. It is -1 if the outgroup is among the three.
func trueTopologies(scrm []byte) (topologies []int8) {
	end := 0.0
	for line := range bytes.Lines(scrm) {
		if line[0] != '[' {
			continue
		}
		topology := int8(-1)
		if match := treeLine.FindSubmatch(line); match != nil {
			topology = int8(match[2][0]-'1') + int8(match[3][0]-'1') - 1
		}
		end += script.Must(strconv.ParseFloat(string(line[1:bytes.IndexByte(line, ']')]), 64))
		for float64(len(topologies))+0.5 < end {
			topologies = append(topologies, topology)
		}
	}
	return topologies
}

// checkTopologies judges each window's most probable topology at every one of its sites.
func checkTopologies(s *workspace) (missed error) {
	const length, confident = 10_000_000, 0.9
	fmt.Println("| Window | Best call right | Calls above 0.9 | Of those, right | Discordant: mean posterior | True |\n|--:|--:|--:|--:|--:|--:|")
	for _, seed := range s.seedsOr(0) {
		output := s.runScrm(apesWith(apeTree+" -T"), 1, length, 10_000, seed)
		truth, run := trueTopologies(output), s.path(fmt.Sprint("fit-", seed))
		data := s.withRepeatedHits(s.write("data.ms", output), length, seed)
		script.Must(s.coalswarm(slices.Concat(strings.Fields(fitTree+asTriples), []string{data, "--out", run})...))
		for _, window := range []string{"20", "200"} {
			script.Must(s.coalswarm("decode", run, "--window", window, "--out", s.path("decoded"), "--overwrite"))
			var sites, right, calls, rightCalls, posterior, discordant float64
			for _, row := range strings.Split(strings.TrimSpace(string(script.Must(os.ReadFile(s.path("decoded/triple_0_1_2.tsv"))))), "\n")[1:] {
				var contig string
				var start, end, called, different int
				p := make([]float64, 3)
				script.Must(fmt.Sscan(row, &contig, &start, &end, &called, &different, &p[0], &p[1], &p[2]))
				best := int8(slices.Index(p, slices.Max(p)))
				for _, topology := range truth[start:min(end, len(truth))] {
					sites, right = sites+1, right+oneIf(topology == best)
					calls, rightCalls = calls+oneIf(p[best] > confident), rightCalls+oneIf(p[best] > confident && topology == best)
					posterior, discordant = posterior+1-p[0], discordant+oneIf(topology > 0)
				}
			}
			fmt.Printf("| %s | %.1f%% | %.1f%% | %.1f%% | %.1f%% | %.1f%% |\n",
				window, 100*right/sites, 100*calls/sites, 100*rightCalls/calls, 100*posterior/sites, 100*discordant/sites)
			missed = errors.Join(missed, target(rightCalls >= 0.93*calls && calls > 0, "under 93%% of the confident calls are right"))
		}
	}
	return missed
}
