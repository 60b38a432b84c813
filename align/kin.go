package align

import (
	"math/bits"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Unrelated individuals are opposite homozygotes at about half as many sites as they are both heterozygous at.
// A parent and its child never are, nor are two copies of one sample. A fit takes them for a recent collapse.
const (
	enoughShared = 2000
	mostOpposite = 0.02
	// In a larger sample, a few relatives change little.
	mostJudgedForKin = 50
)

// genotypeBits has a bit for each site: whether a diploid is heterozygous, has allele 0 twice, or has allele 1 twice.
type genotypeBits struct{ het, hom0, hom1 []uint64 }

func (g *Genotypes) asBits() []genotypeBits {
	all, site := make([]genotypeBits, g.Diploids), 0
	sites, _ := g.sampled()
	for alleles := range sites {
		for who := range all {
			own, a, b := &all[who], alleles[2*who].Base(), alleles[2*who+1].Base()
			if site%64 == 0 {
				own.het, own.hom0, own.hom1 = append(own.het, 0), append(own.hom0, 0), append(own.hom1, 0)
			}
			switch bit := uint64(1) << (site % 64); {
			case max(a, b) > 1:
			case a != b:
				own.het[site/64] |= bit
			case a == 0:
				own.hom0[site/64] |= bit
			default:
				own.hom1[site/64] |= bit
			}
		}
		site++
	}
	return all
}

func (a genotypeBits) compare(b genotypeBits) (shared, opposite int) {
	for i := range a.het {
		shared += bits.OnesCount64(a.het[i] & b.het[i])
		opposite += bits.OnesCount64(a.hom0[i]&b.hom1[i] | a.hom1[i]&b.hom0[i])
	}
	return shared, opposite
}

// checkKin looks for two diploids that share a haplotype throughout.
func (j *joiner) checkKin() {
	g := j.data.Genotypes
	if g == nil || g.Diploids > mostJudgedForKin || j.trusts(doubt.Copies) || j.allPacked() {
		return
	}
	name := func(who int) string {
		first, second := g.Members[2*who].Name, g.Members[2*who+1].Name
		if sample, named := strings.CutSuffix(first, ":0"); named {
			return textio.Printable(sample)
		}
		return textio.Printable(first + "," + second)
	}
	all := g.asBits()
	for a := range all {
		for b := range a {
			if shared, opposite := all[a].compare(all[b]); shared >= enoughShared && float64(opposite) < mostOpposite*float64(shared) {
				j.data.doubts = append(j.data.doubts, doubt.Copies.Errorf("%s and %s are one individual, or parent and child: they are opposite "+
					"homozygotes at %d sites, where unrelated ones would be at about %d. Leave one out", name(b), name(a), opposite, shared/2))
				return
			}
		}
	}
}
