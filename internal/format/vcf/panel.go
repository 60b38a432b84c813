package vcf

import "bytes"

// dosage is a genotype, reduced to what the judgements of a whole file need.
type dosage uint8

const (
	uncalled dosage = iota
	allReference
	heterozygous
	allAlternative
	dosageCount
)

// panel tallies the genotypes of all the file's samples, chosen or not, at some of its SNPs.
type panel struct {
	dosages []dosage // of the record just read
	chosen  []panelist
	// The tallies take every record at first, and ever fewer as they grow.
	records, toSkip int

	// byCount has the records with a heterozygote by their number of ALT alleles,
	// and byCarriers all records by their number of carriers.
	byCount, byCarriers []int
	// besideHeterozygote counts the genotypes of records with a heterozygote.
	besideHeterozygote [dosageCount]int
	// orphans are records in which some genotype is missing and no other has ALT.
	orphans, whollyUncalled int
	// uncalled counts each sample's missing genotypes, and uncalledWithFirst
	// those that the first chosen sample shares.
	uncalled, uncalledWithFirst []int
}

// panelist is the tally of a chosen sample.
type panelist struct {
	column int
	all    [dosageCount]int
	// witnessed counts its genotypes where another sample carries ALT, and private the records that it alone carries.
	witnessed [dosageCount]int
	private   int
}

func newPanel(samples int, chosen []sample) panel {
	p := panel{
		dosages: make([]dosage, samples), uncalled: make([]int, samples), uncalledWithFirst: make([]int, samples),
		byCount: make([]int, 2*samples+1), byCarriers: make([]int, samples+1),
	}
	for _, who := range chosen {
		p.chosen = append(p.chosen, panelist{column: who.column})
	}
	return p
}

// survey passes a SNP record to the judgements that want it.
func (s *scanner) survey(rec *record) {
	s.panel.toSkip--
	tallied, linked := s.panel.toSkip < 0, rec.substitutes && s.linkage.wants(s.samples)
	if !tallied && !linked {
		return
	}
	s.panel.read(s.row.samples())
	if tallied {
		s.panel.tally()
	}
	if linked {
		s.linkage.add(rec.start, s.panel.dosages, s.samples)
	}
}

// read takes the sample columns of a record whose FORMAT starts with GT.
func (p *panel) read(columns []byte) {
	for i := range p.dosages {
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
			p.dosages[i] = uncalled
		case reference && alternative:
			p.dosages[i] = heterozygous
		case alternative:
			p.dosages[i] = allAlternative
		default:
			p.dosages[i] = allReference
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
	p.toSkip = min(p.records*len(p.dosages)/genotypesPerStep, widestStep)

	var count [dosageCount]int
	for _, d := range p.dosages {
		count[d]++
	}
	carriers := count[heterozygous] + count[allAlternative]
	p.byCarriers[carriers]++
	if count[heterozygous] > 0 {
		p.byCount[carriers+count[allAlternative]]++
		for d, n := range count {
			p.besideHeterozygote[d] += n
		}
	}
	if count[uncalled] > 0 {
		p.tallyUncalled(count[uncalled], carriers)
	}
	for i := range p.chosen {
		who := &p.chosen[i]
		own := p.dosages[who.column]
		who.all[own]++
		if own >= heterozygous && carriers == 1 {
			who.private++
		} else if carriers > 0 {
			who.witnessed[own]++
		}
	}
}

func (p *panel) tallyUncalled(count, carriers int) {
	if carriers == 0 {
		p.orphans++
	}
	if count == len(p.dosages) {
		p.whollyUncalled++
	}
	withFirst := len(p.chosen) > 0 && p.dosages[p.chosen[0].column] == uncalled
	for i, d := range p.dosages {
		if d != uncalled {
			continue
		}
		p.uncalled[i]++
		if withFirst {
			p.uncalledWithFirst[i]++
		}
	}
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
		hidden := float64(who.private) * float64(who.witnessed[uncalled]) / float64(called)
		shares[i] = hidden / float64(p.records)
		expected += hidden
	}
	if float64(p.orphans) > expected/2 {
		clear(shares)
	}
	return shares
}
