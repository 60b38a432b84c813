package align

import (
	"crypto/sha256"
	"math"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
)

// sequence is one contig of one pair, as a file gave it.
type sequence struct {
	file   *source
	contig *Contig
	blocks []Block
}

// likeness sums up the sequences of a file that an earlier one has too.
type likeness struct {
	differences int64
	// surprise is about the log of the odds against the same differences by chance.
	surprise float64
	renamed  bool
}

// checkCopies refuses data that came twice, as from a glob that matches a file and its .gz.
// Short contigs of two individuals can match, so most of a file's differences must.
func (j *joiner) checkCopies() error {
	const enoughSurprise = 30
	if len(j.data.Inputs) < 2 || j.trusts(doubt.Copies) {
		return nil
	}
	differences := map[*source]int64{}
	for _, p := range j.parts {
		differences[p.file] += p.Counts().Different
	}
	alike := map[[2]*source]likeness{}
	for _, match := range j.identicalSequences() {
		files, c := [2]*source{match[0].file, match[1].file}, match[1].contig
		sum := alike[files]
		sum.differences += c.Different
		sum.surprise += float64(c.Different) * math.Log(float64(c.Sites())/float64(c.Different))
		sum.renamed = sum.renamed || c.Name != match[0].contig.Name
		alike[files] = sum
		smaller := min(differences[files[0]], differences[files[1]])
		whole := sum.differences == smaller && !sum.renamed
		if 2*sum.differences > smaller && sum.surprise > enoughSurprise || whole && len(j.data.Inputs) == 2 {
			return doubt.Copies.Errorf("%s repeats the data of %s, which would count twice and make the intervals too narrow: give only one",
				files[1].input.Path, files[0].input.Path)
		}
	}
	return nil
}

// identicalSequences pairs each sequence that has differences with the first like it, if that is in another file.
func (j *joiner) identicalSequences() (matches [][2]sequence) {
	// Only sequences whose counts tie are hashed.
	firstByCounts := map[Counts]sequence{}
	firstByHash := map[[sha256.Size]byte]sequence{}
	for _, p := range j.parts {
		for contig, blocks := range p.ByContig() {
			own := sequence{p.file, contig, blocks}
			first, tied := firstByCounts[contig.Counts]
			if !tied || contig.Different == 0 {
				firstByCounts[contig.Counts] = own
				continue
			}
			if first.file != nil {
				firstByHash[first.hash()] = first
				firstByCounts[contig.Counts] = sequence{}
			}
			hash := own.hash()
			if earlier, found := firstByHash[hash]; !found {
				firstByHash[hash] = own
			} else if earlier.file != own.file {
				matches = append(matches, [2]sequence{earlier, own})
			}
		}
	}
	return matches
}

func (s sequence) hash() [sha256.Size]byte {
	var sites []byte
	for i := range s.blocks {
		whole := s.blocks[i].Unshared()
		sites = appendSites(sites, &whole)
	}
	return sha256.Sum256(sites)
}
