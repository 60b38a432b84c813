package align

// Pattern is what a site shows for a triple, of one haplotype from each of three populations, and an outgroup.
type Pattern uint8

// The patterns. To one of the middle three is added the number of the haplotype that differs from the other two.
const (
	// Alike means that the three agree, whatever the outgroup has.
	Alike Pattern = 0
	// Private means that the outgroup agrees with the other two.
	Private Pattern = 1
	// Shared means that it agrees with the odd one, so that the other two share a mutation.
	Shared Pattern = 4
	// Unpolarised means that it has a third base.
	Unpolarised Pattern = 7
	// ThreeBases means that all three differ.
	ThreeBases Pattern = 10
)

// Patterns is their number.
const Patterns = int(ThreeBases) + 1

// PatternOf takes the bases of a triple and of its outgroup, under any numbering.
func PatternOf(a, b, c, outgroup byte) Pattern {
	var odd Pattern
	own, others := a, b
	switch {
	case a == b && b == c:
		return Alike
	case a == c:
		odd, own, others = 1, b, a
	case a == b:
		odd, own = 2, c
	case b != c:
		return ThreeBases
	}
	switch outgroup {
	case others:
		return Private + odd
	case own:
		return Shared + odd
	}
	return Unpolarised + odd
}

// String spells the bases of the triple and then of the outgroup, whose own is A. Alike has a dot there.
func (p Pattern) String() string {
	return [Patterns]string{"AAA.", "BAAA", "ABAA", "AABA", "ABBA", "BABA", "BBAA", "CBBA", "BCBA", "BBCA", "BCD."}[p]
}

// Symbol is how a [Block] takes and yields the pattern.
func (p Pattern) Symbol() Symbol {
	if p == Alike {
		return Same
	}
	return Missing + Symbol(p)
}

// Differs is true of Different, and of every pattern but Alike.
func (s Symbol) Differs() bool { return s == Different || s > Missing }

// PatternCounts tallies sites by pattern.
type PatternCounts [Patterns]int64

// Plus returns the sum of two tallies.
func (c PatternCounts) Plus(d PatternCounts) PatternCounts {
	for p, count := range d {
		c[p] += count
	}
	return c
}

// Differences counts the sites at which two of the three haplotypes differ.
func (c PatternCounts) Differences(a, b int) (count int64) {
	for p := range Pattern(Patterns) {
		if bases := p.String(); bases[a] != bases[b] {
			count += c[p]
		}
	}
	return count
}

// IsTriple reports whether each difference of such a block has a pattern.
func (t Treatment) IsTriple() bool { return t.Outgroup > 0 }

// OutgroupDistance is the share of sites at which the outgroup of a triple differs from its first haplotype.
func (t Treatment) OutgroupDistance() float64 { return float64(t.Outgroup) / outgroupUnit }

// PatternCounts tallies the called sites of a triple's block.
func (b *Block) PatternCounts() (counts PatternCounts) {
	counts[Alike] = b.counts.Same
	for _, p := range b.patternList() {
		counts[p]++
	}
	return counts
}

// PatternCounts tallies the called sites of triples.
func (d *Dataset) PatternCounts() (counts PatternCounts) {
	for _, track := range d.OfTriples().Tracks {
		for i := range track.Blocks {
			counts = counts.Plus(track.Blocks[i].PatternCounts())
		}
	}
	return counts
}

func (c *content) patternList() []byte {
	if c.patterns == nil {
		return nil
	}
	return *c.patterns
}

func (c *content) appendPattern(p Pattern) {
	if c.patterns == nil {
		c.patterns = new([]byte)
	}
	*c.patterns = append(*c.patterns, byte(p))
}
