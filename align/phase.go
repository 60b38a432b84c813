package align

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// drawPhase picks one of n phasings of a site. Being a hash, it does not depend
// on which other sites, pairs or files are read, or in what order.
func drawPhase(seed uint64, contig string, position int64, n int) int {
	key := binary.LittleEndian.AppendUint64(make([]byte, 0, 64), seed)
	key = binary.LittleEndian.AppendUint64(key, uint64(position))
	key = append(key, strings.ToLower(contig)...)
	return int(xxhash.Sum64(key) % uint64(n))
}
