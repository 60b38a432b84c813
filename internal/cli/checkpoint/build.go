package checkpoint

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
)

// thisBuild identifies the program by its bytes, since builds that differ may
// have one version, and the processor by how it rounds. A program that cannot be
// read gets a name that matches no other.
var thisBuild = sync.OnceValue(func() string {
	checksum, err := checksumProgram()
	numerics, failed := task.OwnNumerics()
	if err != nil || failed != nil {
		return rand.Text()
	}
	return fmt.Sprintf("%08x-%08x", checksum, crc32.Checksum(appendFloats(nil, numerics.SelfTest), castagnoli))
})

func checksumProgram() (uint32, error) {
	path, err := os.Executable()
	if err != nil {
		return 0, err
	}
	program, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer program.Close()
	checksum := crc32.New(castagnoli)
	_, err = io.Copy(checksum, program)
	return checksum.Sum32(), err
}

// Origin is what a run keeps of the build that began it.
type Origin struct {
	Release string `json:"release"`
	// Start is that build's best point, or nil if it left none.
	Start map[string]float64 `json:"start,omitempty"`
}

func (o *Origin) String() string {
	how := "went on from its best point"
	if o.Start == nil {
		how = "found no point to go on from, and started again"
	}
	return fmt.Sprintf("Another release of coalswarm (%.40q), or another kind of processor, began this run. "+
		"This one %s, so the bits may differ from those of an unbroken run.", o.Release, how)
}
