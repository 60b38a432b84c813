// Package dropout infers what share of all sites a sample lost, along its genome,
// from the genotypes that it lost at the records of a VCF.
//
// Losses may be even or come in patches of any length, and a moving average suits
// only one scale. So they are taken to follow a hidden Markov chain, whose scale is
// fitted, and the shares are one draw from its posterior. Unlike the posterior
// mean, a draw varies as much as the true shares do, and so leaves the HMM unbiased.
package dropout

import (
	"math"
	"math/rand/v2"
)

// Sites lists the positions of a file's records. Its pairs share it.
type Sites struct {
	contigs []contig
	// steps has the distance of each site from the one before, or from its contig's start.
	// Pages spare it the copies of a growing slice. A step that does not fit is the next of longSteps.
	steps     []*[pageSize]uint16
	longSteps []int64
	count     int
	last      int64
}

const pageSize = 1024

type contig struct {
	name  string
	first int // the number of its first site
}

// Add appends a site, and gives its number. Positions must not fall within a contig.
func (s *Sites) Add(name string, position int64) int {
	if last := len(s.contigs) - 1; last < 0 || s.contigs[last].name != name {
		s.contigs = append(s.contigs, contig{name, s.count})
		s.last = 0
	}
	if s.count%pageSize == 0 {
		s.steps = append(s.steps, new([pageSize]uint16))
	}
	step := position - s.last
	s.steps[len(s.steps)-1][s.count%pageSize] = uint16(min(step, math.MaxUint16))
	if step >= math.MaxUint16 {
		s.longSteps = append(s.longSteps, step)
	}
	s.last = position
	s.count++
	return s.count - 1
}

// Count is the number of sites.
func (s *Sites) Count() int { return s.count }

// Losses marks the sites at which one pair lacks a genotype.
type Losses struct {
	bits  []uint64
	count int
}

// Add marks a site by its number.
func (l *Losses) Add(site int) {
	for len(l.bits) <= site/64 {
		l.bits = append(l.bits, 0)
	}
	l.bits[site/64] |= 1 << (site % 64)
	l.count++
}

// Count is the number of marked sites.
func (l *Losses) Count() int { return l.count }

func (l *Losses) has(site int) bool {
	return site/64 < len(l.bits) && l.bits[site/64]>>(site%64)&1 == 1
}

// Stretch runs from the end of the one before it, or the start of its contig.
// The last of a contig has no end.
type Stretch struct {
	End int64
	// Share of its sites were lost.
	Share float64
}

// observation is one site of one pair.
type observation struct {
	contig   int
	position int64
	// distance is from the site before, and infinite at a contig's first.
	distance float64
	lost     bool
}

// batchSize is the sites that are drawn together, and whose own share of losses adjusts the chain's.
const batchSize = 4096

// eachBatch cuts the sites into equal batches of up to batchSize.
func (s *Sites) eachBatch(losses *Losses, use func(number, of int, batch []observation)) {
	batches := (s.count + batchSize - 1) / batchSize
	batch := make([]observation, 0, min(s.count, batchSize))
	longSteps, number := s.longSteps, 0
	at := observation{contig: -1}
	for site := range s.count {
		step := int64(s.steps[site/pageSize][site%pageSize])
		if step == math.MaxUint16 {
			step, longSteps = longSteps[0], longSteps[1:]
		}
		at.position += step
		at.distance = float64(step)
		if next := at.contig + 1; next < len(s.contigs) && s.contigs[next].first == site {
			at = observation{contig: next, position: step, distance: math.Inf(1)}
		}
		at.lost = losses.has(site)
		batch = append(batch, at)
		if (site+2)*batches > (number+1)*s.count {
			use(number, batches, batch)
			batch = batch[:0]
			number++
		}
	}
}

// Shares gives the stretches of each contig that has a site, of which there must be some.
// The result depends on nothing but its arguments.
func Shares(sites *Sites, losses *Losses) map[string][]Stretch {
	const fittedBatches = 4
	var sample []observation
	sites.eachBatch(losses, func(number, of int, batch []observation) {
		if number*fittedBatches%of < fittedBatches {
			first := len(sample)
			sample = append(sample, batch...)
			sample[first].distance = math.Inf(1)
		}
	})
	p := pathSampler{chain: fitChain(sample), random: rand.New(rand.NewPCG(1, 1)), stretches: make([][]Stretch, len(sites.contigs))}
	sites.eachBatch(losses, func(_, _ int, batch []observation) { p.sampleBatch(batch) })
	p.endContig()
	byName := make(map[string][]Stretch, len(sites.contigs))
	for i, contig := range sites.contigs {
		byName[contig.name] = p.stretches[i]
	}
	return byName
}

// pathSampler turns the drawn states of the sites into stretches.
type pathSampler struct {
	chain
	random    *rand.Rand
	stretches [][]Stretch
	path      []drawnState
	// contig is that of the latest site, and mean the share of its batch.
	contig int
	mean   float64
}

// sampleBatch gives each site's state to its surroundings, as far as the next change on either side.
func (p *pathSampler) sampleBatch(batch []observation) {
	p.path = p.draw(p.path[:0], batch, p.random)
	shares, mean := p.adjust(batch, p.path)
	for i, site := range batch {
		if site.contig != p.contig {
			p.endContig()
		} else if i > 0 && i+1 < len(batch) && !p.path[i].changed && !p.path[i+1].changed && batch[i+1].contig == site.contig {
			continue // the next site extends this stretch
		}
		p.contig, p.mean = site.contig, mean
		list := p.stretches[site.contig]
		if p.path[i].changed {
			start := int64(0)
			if last := len(list) - 1; last >= 0 {
				start = min(list[last].End+p.runLength(site.distance), site.position)
				list[last].End = start
			}
			list = p.fill(list, start, max(site.position-p.runLength(math.Inf(1)), start))
		}
		p.stretches[site.contig] = extend(list, Stretch{site.position + 1, shares[p.path[i].state]})
	}
}

// endContig adds an endless tail, which so has the mean share.
func (p *pathSampler) endContig() {
	list := p.stretches[p.contig]
	last := &list[len(list)-1]
	last.End += p.runLength(math.Inf(1))
	p.stretches[p.contig] = p.fill(list, last.End, math.MaxInt64)
}

// fill gives one share to the bases between two changes, since no site parts them. It is a drawn state's, shrunk
// to vary as the chain's mean over that length does. The mean alone leaves the called gaps too even, and puts a split 6% too high.
func (p *pathSampler) fill(list []Stretch, start, end int64) []Stretch {
	if start >= end {
		return list
	}
	if p.even {
		return extend(list, Stretch{end, p.mean})
	}
	changes := p.changeRate * float64(end-start)
	contrast := min(math.Sqrt(2*max(changes+math.Expm1(-changes), 0))/changes, 1)
	return extend(list, Stretch{end, contrast*p.shares[p.weights.draw(p.random)] + (1-contrast)*p.mean})
}

// runLength draws the bases up to a change of state, given that one comes within a limit.
func (p *pathSampler) runLength(limit float64) int64 {
	if p.even {
		return 0
	}
	return int64(-math.Log1p(p.random.Float64()*math.Expm1(-p.changeRate*limit)) / p.changeRate)
}

// extend appends a stretch, or lengthens the last if that has the same share.
func extend(list []Stretch, next Stretch) []Stretch {
	if last := len(list) - 1; last >= 0 && list[last].Share == next.Share {
		list[last].End = next.End
		return list
	}
	return append(list, next)
}
