package checkpoint

import "os"

// The setting that names the kind of genome, and its value for releases that lacked it.
const (
	genomeSetting = "genome"
	idealGenome   = `"ideal"`
)

// BeganIdeal reports whether path is the checkpoint of a run with an ideal genome.
// It is false if there is none to read; Open says why.
func BeganIdeal(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	r, err := newReader(file)
	if err != nil {
		return false
	}
	genome, stated := r.header.Settings[genomeSetting]
	return !stated || genome == idealGenome
}

// completeGenome gives the header of an earlier release the genome that it meant, if its verb has one now.
func (h *Header) completeGenome(now Header) {
	if h.Settings != nil && h.Settings[genomeSetting] == "" && now.Settings[genomeSetting] != "" {
		h.Settings[genomeSetting] = idealGenome
	}
}
