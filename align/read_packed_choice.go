package align

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// haplotypes finds each stored one by its name. Without genotypes none has a mate, and so all pairs are taken as they are.
func (h *packedHeader) haplotypes() (byName map[string]haplotype, all []haplotype) {
	mates := map[string]string{}
	byName = map[string]haplotype{}
	add := func(name, individual string) {
		if _, known := byName[name]; !known && name != "" {
			byName[name] = haplotype{name: name, individual: individual, index: len(all), mate: mates[name]}
			all = append(all, byName[name])
		}
	}
	var members []Member
	if h.Sample != nil {
		members = h.Sample.Members
		for i, m := range members[:2*h.Sample.Diploids] {
			mates[m.Name] = members[i^1].Name
		}
	}
	for _, stored := range h.stored() {
		add(stored.Haplotypes[0], stored.Individuals[0])
		add(stored.Haplotypes[1], stored.Individuals[1])
	}
	for _, m := range members {
		add(m.Name, "")
	}
	return byName, all
}

// chooseAll takes every stored pair, and gives the number of each.
func (h *packedHeader) chooseAll(file *source) (origins []int, err error) {
	wanted := file.PopulationNames
	if len(wanted) == 0 {
		file.populations = h.Populations
	}
	byName := slices.ContainsFunc(h.Populations, func(name string) bool { return slices.Contains(wanted, name) })
	if n := len(h.Populations); !byName && 1 < n && n <= len(wanted) {
		file.warnf("its populations %s are taken as the model's %s; --pop assigns them otherwise",
			textio.List(h.Populations), textio.List(wanted[:n]))
		file.renamed = slices.Concat(h.Populations, wanted[n:])
	}
	pooled := len(wanted) == 1 && (len(h.Tracks) == 1 || h.withinOnePopulation())
	renumber := func(number int, owner string) (int, error) {
		switch {
		case pooled:
			number = 0
		case byName && number < len(h.Populations):
			number = slices.Index(wanted, h.Populations[number])
		}
		if len(wanted) > 0 && (number < 0 || number >= len(wanted)) {
			return 0, fmt.Errorf("the model's populations are %s, but pair %q is from others (%s): "+
				"assign its haplotypes with --pop, or choose a --pair",
				textio.List(wanted), owner, textio.List(h.Populations))
		}
		return number, nil
	}
	known, _ := h.haplotypes()
	for i, stored := range h.Tracks {
		var p pair
		for side, name := range stored.Haplotypes {
			p.haplotypes[side] = haplotype{name: name, individual: stored.Individuals[side], mate: known[name].mate}
			if p.populations[side], err = renumber(stored.Populations[side], stored.Name); err != nil {
				return nil, err
			}
		}
		if p.populations[0] > p.populations[1] {
			slices.Reverse(p.populations[:])
			slices.Reverse(p.haplotypes[:])
		}
		track := newTrackBuilder(p)
		track.track.Name = stored.Name
		file.tracks, origins = append(file.tracks, track), append(origins, i)
	}
	file.pairCount = len(file.tracks)
	if origins, err = h.chooseAside(file, origins); err != nil {
		return nil, err
	}
	if h.Sample == nil {
		return origins, nil
	}
	sample := make([]member, len(h.Sample.Members))
	for i, m := range h.Sample.Members {
		sample[i].haplotype = known[m.Name]
		if sample[i].population, err = renumber(m.Population, m.Name); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(sample, func(a, b member) int { return a.population - b.population })
	file.recorder, file.whole = newRecorder(sample), true
	return origins, nil
}

// chooseAside takes the pairs that the stored triples need.
func (h *packedHeader) chooseAside(file *source, origins []int) ([]int, error) {
	if h.Triples == nil {
		return origins, nil
	}
	if name := file.Outgroup; name != "" && name != h.Triples.Outgroup && name != sampleOf(h.Triples.Outgroup) {
		return nil, fmt.Errorf("--outgroup is %q, but the file was packed with %q", name, h.Triples.Outgroup)
	}
	file.triples, file.outgroup = h.Triples.Haplotypes, h.Triples.Outgroup
	for i, stored := range h.Aside {
		p := pair{outgroup: forTriples}
		for side, name := range stored.Haplotypes {
			p.haplotypes[side] = haplotype{name: name, individual: stored.Individuals[side]}
		}
		if side := slices.Index(h.Tracks[0].Haplotypes[:], stored.Haplotypes[0]); side >= 0 && stored.Haplotypes[1] == file.outgroup {
			p.outgroup = 1 + side
		}
		file.tracks, origins = append(file.tracks, newTrackBuilder(p)), append(origins, len(h.Tracks)+i)
	}
	return origins, nil
}

func (h *packedHeader) withinOnePopulation() bool {
	first := h.Tracks[0].Populations[0]
	return !slices.ContainsFunc(h.Tracks, func(t packedTrack) bool { return t.Populations != [2]int{first, first} })
}

// chooseNamed takes the pairs that the options ask for, and gives the number of each.
func (h *packedHeader) chooseNamed(file *source) (origins []int, err error) {
	var pairs []string
	var offer catalogue
	numbers := map[[2]string]int{}
	for i, stored := range h.stored() {
		a, b := stored.Haplotypes[0], stored.Haplotypes[1]
		numbers[[2]string{a, b}], numbers[[2]string{b, a}] = i, i
		pairs = append(pairs, stored.Name)
		if h.Sample != nil {
			offer.stored = append(offer.stored, stored.Haplotypes)
		}
	}
	if h.Triples != nil {
		offer.outgroup = h.Triples.Outgroup
	}
	_, all := h.haplotypes()
	named := map[string][]haplotype{}
	for _, own := range all {
		named[own.name], offer.everyone = append(named[own.name], own), append(offer.everyone, own.name)
		if own.individual != own.name {
			named[own.individual] = append(named[own.individual], own)
		}
	}
	offer.find = func(name string) ([]haplotype, error) {
		if name == "" || named[name] == nil {
			return nil, textio.UnknownName("haplotype", name, "the packed file's pairs are %s%s", textio.List(pairs), h.howToGetMore())
		}
		return named[name], nil
	}
	err = file.choose(offer)
	if h.isPhaseFree() && file.whole {
		file.tracks = slices.DeleteFunc(file.tracks, func(t *trackBuilder) bool { return t.needsPhase() })
	}
	for _, track := range file.tracks {
		number, found := numbers[track.track.Haplotypes]
		if !found {
			return nil, errors.Join(err, fmt.Errorf("the packed file has no pair %q: its pairs are %s%s",
				track.track.Name, textio.List(pairs), h.howToGetMore()))
		}
		origins = append(origins, number)
	}
	return origins, err
}

func (h *packedHeader) isPhaseFree() bool { return h.Phasing != nil && h.Phasing.Free }

func (h *packedHeader) howToGetMore() string {
	switch {
	case h.isPhaseFree():
		return "; it was packed without phase, so name whole individuals"
	case h.Sample != nil && len(h.Sample.Members) > fewHaplotypes:
		return "; prepare --all-pairs stores every one"
	}
	return ""
}

// passPhasing tells a file that has genotypes what was settled when they were packed.
func (h *packedHeader) passPhasing(file *source) error {
	switch {
	case h.Phasing == nil || file.recorder == nil || file.phasing != nil && !h.Phasing.Free:
		return nil
	case h.Phasing.Free && file.Phased:
		return errors.New("--phased needs pairs between individuals, but the file was packed without phase: prepare it again with --phased")
	case h.Phasing.Free && !file.whole:
		return errors.New("the file was packed without phase, so name whole individuals")
	}
	file.phasing = &Phasing{Free: h.Phasing.Free, Reason: strings.Map(printable, h.Phasing.Reason) + " when the data were packed"}
	if h.Phasing.Reason == reasonUnphased {
		file.phasing.Reason = reasonUnphased
	}
	return nil
}
