package vcf

import (
	"maps"

	"github.com/coalswarm/coalswarm/internal/region"
)

// Lengths are those of the header and of Options, contigs without records included.
func (r *Reader) Lengths() region.Lengths {
	lengths := maps.Clone(r.lengths)
	maps.Copy(lengths, r.opts.Lengths)
	return lengths
}
