package vcf

// diploid is a sample's two alleles at one position.
type diploid struct {
	alleles         [2]Allele
	phased, guessed bool
}

var matchesReference = [2]Allele{Reference, Reference}

func (rec *record) fillDiploid(d *diploid, sample int, position int64) {
	g := &rec.genotypes[sample]
	d.alleles[0], d.alleles[1] = rec.alleleAt(g.copies[0], position), rec.alleleAt(g.copies[1], position)
	d.phased, d.guessed = g.phased, g.guessed
}

// merge combines what several records say of a sample at one position. If
// none covers it, both alleles are unrecorded.
func merge(records []*record, sample int, position int64, unrecorded Allele) diploid {
	merged, covering := diploid{alleles: [2]Allele{unrecorded, unrecorded}}, 0
	for _, rec := range records {
		if position >= rec.genotypes[sample].end {
			continue
		}
		var next diploid
		rec.fillDiploid(&next, sample, position)
		covering++
		if covering == 1 || merged.alleles == matchesReference {
			merged = next
		} else if next.alleles != matchesReference {
			merged = merged.with(next)
		}
	}
	if covering < 2 {
		return merged
	}
	for _, rec := range records {
		if position >= rec.genotypes[sample].end {
			continue
		}
		var own diploid
		rec.fillDiploid(&own, sample, position)
		for i, allele := range merged.alleles {
			if allele.Called() && allele != Reference && allele != own.alleles[0] && allele != own.alleles[1] && rec.rulesOut(allele, position) {
				merged.alleles[i] = Conflict
			}
		}
	}
	return merged
}

// with merges two genotypes, neither of which matches the reference.
func (d diploid) with(e diploid) diploid {
	swapped := [2]Allele{e.alleles[1], e.alleles[0]}
	if free := !d.phased || !e.phased; free && d.alleles[1] != absent && e.alleles[1] != absent {
		// Without phase, the copies may be matched either way round.
		if swapped == d.alleles || e.alleles != d.alleles && (d.alleles[0] == Reference) == (e.alleles[0] == Reference) {
			e.alleles = swapped
		}
	}
	merged := diploid{phased: d.phased && e.phased, guessed: d.guessed || e.guessed}
	for i := range merged.alleles {
		switch a, b := d.alleles[i], e.alleles[i]; {
		case a == b:
			merged.alleles[i] = a
		case !a.Called() || !b.Called():
			// Some callers write a haploid genotype beneath a deletion.
			merged.alleles[i] = min(a, b)
			if merged.alleles[i] == absent {
				merged.alleles[i] = Indel
			}
		case a == Reference && b != d.alleles[1-i]:
			merged.alleles[i] = b
		case b == Reference && a != e.alleles[1-i]:
			merged.alleles[i] = a
		default:
			merged.alleles[i] = Conflict
		}
	}
	return merged
}
