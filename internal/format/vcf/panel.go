package vcf

import "bytes"

// zygosity is a genotype, reduced to what the judgements of a whole file need.
type zygosity uint8

const (
	uncalled zygosity = iota
	allReference
	heterozygous
	allAlternative
	zygosityCount
)

func zygosityOf(dosage Dosage) zygosity { return zygosity(dosage - Unknown) }

// panel tallies the genotypes of all the file's samples, chosen or not, at some of its SNPs.
type panel struct {
	genotypes []zygosity // of the record just read
	chosen    []chosenTally
	// The tallies take every record at first, and ever fewer as they grow.
	records, toSkip int

	// byCount has the records with a heterozygote by their number of ALT alleles, completeByCount
	// those of them that lack no genotype, and byCarriers all records by their number of carriers.
	byCount, completeByCount, byCarriers []int
	// besideHeterozygote counts the genotypes of records with a heterozygote.
	besideHeterozygote [zygosityCount]int
	// orphans are records in which some genotype is missing and no other has ALT.
	orphans, whollyUncalled int
	// withFirst counts each sample's genotypes by those of the first chosen sample.
	withFirst [][zygosityCount][zygosityCount]int
	// firstAmidBoth counts that sample's heterozygotes at which the others have both homozygotes.
	firstAmidBoth int
	// runs counts, at every SNP, whether it lacked its genotype at the one before and at this.
	runs   [2][2]int
	lacked int
}

// chosenTally is the tally of a chosen sample.
type chosenTally struct {
	column int
	all    [zygosityCount]int
	// witnessed counts its genotypes where another sample carries ALT, and private the records that it alone carries.
	witnessed          [zygosityCount]int
	besideHeterozygote [zygosityCount]int
	private            int
	// othersCalled counts the records at which every other sample is called, and surelyPrivate its private ones among them.
	othersCalled, surelyPrivate int
}

func newPanel(samples int, chosen []sample) panel {
	p := panel{
		genotypes: make([]zygosity, samples), withFirst: make([][zygosityCount][zygosityCount]int, samples),
		byCount: make([]int, 2*samples+1), completeByCount: make([]int, 2*samples+1), byCarriers: make([]int, samples+1),
	}
	for _, who := range chosen {
		p.chosen = append(p.chosen, chosenTally{column: who.column})
	}
	return p
}

// follow takes every SNP, and whether the first chosen sample lacks its genotype.
func (p *panel) follow(lacks bool) {
	now := bit(lacks)
	p.runs[p.lacked][now]++
	p.lacked = now
	p.toSkip--
}

// readZygosities takes the sample columns of a record whose FORMAT starts with GT.
func readZygosities(columns []byte, genotypes []zygosity) {
	for i := range genotypes {
		var reference, alternative, unknown bool
		end := 0
		for ; end < len(columns) && columns[end] != ':' && columns[end] != '\t'; end++ {
			c := columns[end]
			reference = reference || c == '0'
			alternative = alternative || '1' <= c && c <= '9'
			unknown = unknown || c == '.'
		}
		switch {
		case unknown || !reference && !alternative:
			genotypes[i] = uncalled
		case reference && alternative:
			genotypes[i] = heterozygous
		case alternative:
			genotypes[i] = allAlternative
		default:
			genotypes[i] = allReference
		}
		if end < len(columns) && columns[end] == ':' {
			end += max(bytes.IndexByte(columns[end:], '\t'), 0)
		}
		columns = columns[min(end+1, len(columns)):]
	}
}

func (p *panel) tally() {
	// So the tallies cost a few per cent of reading, at any size.
	const genotypesPerStep, widestStep = 1024, 256
	p.records++
	p.toSkip = min(p.records*len(p.genotypes)/genotypesPerStep, widestStep)

	var count [zygosityCount]int
	first := p.genotypes[p.chosen[0].column]
	for i, genotype := range p.genotypes {
		count[genotype]++
		p.withFirst[i][first][genotype]++
	}
	carriers := count[heterozygous] + count[allAlternative]
	p.byCarriers[carriers]++
	if count[heterozygous] > 0 {
		p.byCount[carriers+count[allAlternative]]++
		addEach(p.besideHeterozygote[:], count[:])
	}
	switch {
	case count[uncalled] == 0 && count[heterozygous] > 0:
		p.completeByCount[carriers+count[allAlternative]]++
	case count[uncalled] > 0 && carriers == 0:
		p.orphans++
	}
	if count[uncalled] == len(p.genotypes) {
		p.whollyUncalled++
	}
	if first == heterozygous && count[allReference] > 0 && count[allAlternative] > 0 {
		p.firstAmidBoth++
	}
	for i := range p.chosen {
		who := &p.chosen[i]
		own := p.genotypes[who.column]
		who.all[own]++
		if own >= heterozygous && carriers == 1 {
			who.private++
		} else if carriers > 0 {
			who.witnessed[own]++
		}
		if count[uncalled] == 0 || count[uncalled] == 1 && own == uncalled {
			who.othersCalled++
		}
		if count[uncalled] == 0 && own >= heterozygous && carriers == 1 {
			who.surelyPrivate++
		}
		if count[heterozygous] > 0 {
			who.besideHeterozygote[own]++
		}
	}
}

// add takes in the tallies of another file with the same samples.
func (p *panel) add(other *panel) {
	p.records += other.records
	p.orphans += other.orphans
	p.whollyUncalled += other.whollyUncalled
	p.firstAmidBoth += other.firstAmidBoth
	addEach(p.byCount, other.byCount)
	addEach(p.completeByCount, other.completeByCount)
	addEach(p.byCarriers, other.byCarriers)
	addEach(p.besideHeterozygote[:], other.besideHeterozygote[:])
	for i := range p.runs {
		addEach(p.runs[i][:], other.runs[i][:])
	}
	for i := range p.withFirst {
		for first := range zygosityCount {
			addEach(p.withFirst[i][first][:], other.withFirst[i][first][:])
		}
	}
	for i := range p.chosen {
		who, their := &p.chosen[i], &other.chosen[i]
		who.private += their.private
		who.othersCalled += their.othersCalled
		who.surelyPrivate += their.surelyPrivate
		addEach(who.all[:], their.all[:])
		addEach(who.witnessed[:], their.witnessed[:])
		addEach(who.besideHeterozygote[:], their.besideHeterozygote[:])
	}
}

func addEach(sums, terms []int) {
	for i, term := range terms {
		sums[i] += term
	}
}

// firstHasTwin reports whether another sample has nearly all the heterozygotes of the first chosen one.
func (p *panel) firstHasTwin() bool {
	const mismatches = 20 // one in
	for column, with := range p.withFirst {
		unlike := with[heterozygous][allReference] + with[heterozygous][allAlternative]
		if column != p.chosen[0].column && with[heterozygous][heterozygous] > mismatches*(unlike+1) {
			return true
		}
	}
	return false
}

// firstIsInbred compares the first chosen sample's heterozygotes with its fixed differences from the
// nearest other. Those are as many in a lone member of its species, but the others do not vary where that does.
func (p *panel) firstIsInbred() bool {
	const shortfall, fewest = 10, 20
	heterozygotes := p.chosen[0].all[heterozygous]
	for column, with := range p.withFirst {
		opposite := with[allReference][allAlternative] + with[allAlternative][allReference]
		if column != p.chosen[0].column && opposite < shortfall*heterozygotes {
			return false
		}
	}
	return p.firstAmidBoth >= max(fewest, heterozygotes/4)
}

// unlisted gives Findings.Unlisted for each chosen sample. A caller writes no record
// where it saw no carrier, whereas a later filter leaves the record as an orphan.
func (p *panel) unlisted() []float64 {
	shares := make([]float64, len(p.chosen))
	expected := 0.0
	for i, who := range p.chosen {
		called := who.witnessed[allReference] + who.witnessed[heterozygous] + who.witnessed[allAlternative]
		if called < enoughRecords {
			continue
		}
		// A SNP that looks private since its other carrier was lost counts for both of them.
		private := float64(who.private)
		if 3*who.othersCalled > p.records {
			private = min(private, (private+float64(who.surelyPrivate*p.records)/float64(who.othersCalled))/2)
		}
		hidden := private * float64(who.witnessed[uncalled]) / float64(called)
		shares[i] = hidden / float64(p.records)
		expected += hidden
	}
	if float64(p.orphans) > expected/2 {
		clear(shares)
	}
	return shares
}
