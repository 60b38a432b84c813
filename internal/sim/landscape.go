package sim

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

// landscape names one draw of everything that varies along a genome. Each feature is drawn from
// left to right as it is needed, from a stream of its own. So all who read it see the same one.
type landscape struct {
	// rateSeed gives the classes and the field, and seed all else.
	rateSeed, seed uint64
	// mirrored inverts every switch, and negates the field.
	mirrored bool
	// origin is where the landscape starts: at the sequence's position 0, or before it.
	origin float64
	// classScale and fieldScale multiply those correlation lengths.
	classScale, fieldScale float64
}

// The streams of a seed. They are negative, since the groups of a replica count up from 0.
const (
	classStream = -1 - iota
	fieldStream
	hotspotStream
	outlierStream
	identicalStream
	artefactStream
)

func newLandscape(seed uint64) landscape {
	return landscape{rateSeed: seed, seed: seed, classScale: 1, fieldScale: 1}
}

// portable drops the last bits, in which Exp differs between processors.
func portable(x float64) float64 { return float64(float32(x)) }

// classPath follows the class of rates. The current one lasts until position end.
type classPath struct {
	demography.Class
	end float64

	rng     random
	classes [demography.ClassSwitches + 1]demography.Class
	// on counts the switches that are on, and meanRun is the distance between flips of any.
	on      int
	meanRun float64
}

func (l *landscape) classPath(g *demography.Genome) classPath {
	if !g.HasClasses() {
		return classPath{Class: demography.Class{Mutation: 1, Size: 1}, end: math.Inf(1)}
	}
	p := classPath{end: l.origin, rng: newRandom(Seed(l.rateSeed, classStream))}
	p.meanRun = 2 * g.ClassLength * l.classScale / demography.ClassSwitches
	for on, c := range g.Classes() {
		if l.mirrored {
			on = demography.ClassSwitches - on
		}
		p.classes[on] = demography.Class{Mutation: portable(c.Mutation), Size: portable(c.Size)}
	}
	for range demography.ClassSwitches {
		p.on += p.rng.below(2)
	}
	p.enter()
	return p
}

// next flips one switch.
func (p *classPath) next() {
	p.on += 1 - 2*oneIf(p.rng.below(demography.ClassSwitches) < p.on)
	p.enter()
}

func (p *classPath) enter() {
	p.Class = p.classes[p.on]
	p.end += float64(p.meanRun * p.rng.exponential())
}

// stretches follows a process that is inside a stretch or outside, until position end.
type stretches struct {
	inside bool
	end    float64

	rng random
	// meanRuns holds the mean lengths outside and inside.
	meanRuns [2]float64
}

func (l *landscape) stretches(stream int, share, length float64) stretches {
	if share == 0 {
		return stretches{end: math.Inf(1)}
	}
	s := stretches{end: l.origin, rng: newRandom(Seed(l.seed, stream)), meanRuns: [2]float64{length * (1 - share) / share, length}}
	s.inside = s.rng.uniform() >= share // for next to invert
	s.next()
	return s
}

func (s *stretches) next() {
	s.inside = !s.inside
	s.end += float64(s.meanRuns[oneIf(s.inside)] * s.rng.exponential())
}
