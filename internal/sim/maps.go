package sim

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

// geneticMap turns genetic distances, in average bases, into positions. It only moves right.
type geneticMap struct {
	class classPath
	// at is the position reached, and heat what is left of a hotspot there.
	at, heat float64
	// hotspot is the position of the next one, if the class lasts.
	hotspot float64

	rng random
	// share and meanHeat describe the hotspots.
	share, meanHeat float64
}

// begin moves to position 0.
func (m *geneticMap) begin(g *demography.Genome, l *landscape) {
	*m = geneticMap{
		class: l.classPath(g), at: l.origin,
		rng: newRandom(Seed(l.seed, hotspotStream)), share: g.HotspotShare, meanHeat: g.HotspotHeat,
	}
	m.drawHotspot()
	for m.end() < 0 {
		m.next()
	}
	m.at, m.heat = 0, 0
}

// end is the position of the next hotspot or change of class.
func (m *geneticMap) end() float64 { return min(m.class.end, m.hotspot) }

// next moves there.
func (m *geneticMap) next() {
	m.at = m.end()
	if m.at == m.hotspot {
		m.heat = float64(m.meanHeat * m.rng.exponential())
	} else {
		m.class.next()
	}
	m.drawHotspot()
}

func (m *geneticMap) drawHotspot() {
	m.hotspot = math.Inf(1)
	if m.share > 0 {
		m.hotspot = m.at + m.rng.exponential()*m.meanHeat/m.share
	}
}

// advance moves on by a genetic distance, and returns the position. Past limit, that is only some position past limit.
func (m *geneticMap) advance(distance, limit float64) float64 {
	for distance > m.heat {
		distance, m.heat = distance-m.heat, 0
		rate, end := 1-m.share, m.end()
		if to := m.at + distance/rate; to < end || end >= limit {
			m.at = to
			return to
		}
		distance = max(distance-float64((end-m.at)*rate), 0)
		m.next()
	}
	m.heat -= distance
	return m.at
}

// mutationMap follows the relative mutation rate, which lasts until position end. It only moves right.
type mutationMap struct {
	rate, end float64

	class     classPath
	field     field
	identical stretches
	residue   float64
}

func (m *mutationMap) begin(g *demography.Genome, l *landscape) {
	m.class = l.classPath(g)
	m.field = l.field(g)
	m.identical = l.stretches(identicalStream, g.IdenticalShare, g.IdenticalLength)
	m.residue = g.IdenticalResidue
	m.moveTo(0)
}

func (m *mutationMap) moveTo(position float64) {
	for m.class.end <= position {
		m.class.next()
	}
	for m.field.end <= position {
		m.field.next()
	}
	for m.identical.end <= position {
		m.identical.next()
	}
	m.rate, m.end = m.class.Mutation*m.field.factor, min(m.class.end, m.field.end, m.identical.end)
	if m.identical.inside {
		m.rate *= m.residue
	}
}

// after returns the position that lies so many average bases after another.
// It moves no further than limit, and past that returns only some position past limit.
func (m *mutationMap) after(at, distance, limit float64) float64 {
	for {
		if m.end <= at {
			m.moveTo(at)
		}
		room := float64((m.end - at) * m.rate)
		if distance < room {
			return at + distance/m.rate
		}
		if m.end >= limit {
			return m.end
		}
		at, distance = m.end, distance-room
	}
}
