// Package phase draws the phases that a file leaves open.
package phase

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Draw picks one of n phasings of a site, for one sample or, if that is empty,
// for all at once. Being a hash, it does not depend on which other sites, pairs
// or files are read, or in what order.
func Draw(seed uint64, contig string, position int64, sample string, n int) int {
	key := binary.LittleEndian.AppendUint64(make([]byte, 0, 96), seed)
	key = binary.LittleEndian.AppendUint64(key, uint64(position))
	key = append(key, strings.ToLower(contig)...)
	key = append(key, sample...)
	return int(xxhash.Sum64(key) % uint64(n))
}
