package vcf

import "bytes"

// ploidy is 1 if a sample's first genotypes are all haploid, and otherwise 2.
func (r *Reader) ploidy(sample int) int {
	if r.haploid == nil {
		r.findHaploids()
	}
	return 2 - bit(r.haploid[sample])
}

// findHaploids counts the contigs that are left out only if the preview holds no others.
func (r *Reader) findHaploids() {
	used, leftOut := make([]int, len(r.Samples)), make([]int, len(r.Samples))
	diploids := 0 // among used
	// onlyHaploids tells a haploid species from males among females on an X chromosome.
	onlyHaploids := true
	r.eachPreviewed(func(row *row) {
		if diploids == len(used) {
			return
		}
		layout := parseLayout(row.column(formatColumn))
		isUsed := r.opts.Selection.LeftOut(string(row.column(chromColumn))) == ""
		var values [fieldCount][]byte
		for sample := range r.Samples {
			row.pick(layout.fields, sample, &values)
			ploidy := ploidyOf(row.genotypeText(&layout, sample, &values))
			onlyHaploids = onlyHaploids && ploidy < 2
			if !isUsed {
				leftOut[sample] = max(leftOut[sample], ploidy)
			} else if ploidy > used[sample] {
				used[sample] = ploidy
				diploids += ploidy - 1
			}
		}
	})
	r.haploid = make([]bool, len(r.Samples))
	for sample := range r.haploid {
		r.haploid[sample] = used[sample] == 1 || used[sample] == 0 && leftOut[sample] == 1 && onlyHaploids
	}
}

// ploidyOf is 0 for a genotype that does not show it.
func ploidyOf(gt []byte) int {
	gt = bytes.TrimLeft(gt, "/|")
	switch {
	case isAbsent(gt):
		return 0
	case bytes.ContainsAny(gt, "/|"):
		return 2
	}
	return 1
}
