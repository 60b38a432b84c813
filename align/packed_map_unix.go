//go:build unix

package align

import (
	"bytes"
	"os"
	"syscall"
)

// mapPacked gives a packed file's bytes without reading them, or nil if it cannot. They stay mapped
// until the process ends, since any block may hold some. The system drops them when memory is short.
func mapPacked(path string, size int) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return nil
	}
	if !bytes.HasPrefix(content, []byte(packedMagic)) { // it is compressed
		_ = syscall.Munmap(content) // fails only for what is not mapped
		return nil
	}
	return content
}
