package fit

import "github.com/coalswarm/coalswarm/align"

// A search whose sizes can bend explains inbreeding by a recent collapse, and no guess at identical stretches
// gains after that. So where more than inbredShare of the windows are identical, they are assumed from the start.
// A population of constant size leaves about 0.2% so.
const inbredShare = 0.02

// identicalWindows gives the share of long windows with almost no differences, and the share of the usual number that they keep.
func identicalWindows(data *align.Dataset) (share, residue float64) {
	const (
		expected = 500 // differences in a window
		few      = expected / 20
	)
	var windows, identical, kept float64
	for i := range data.Tracks {
		track := &data.Tracks[i]
		counts := track.Counts()
		length := expected * counts.Called() / max(counts.Different, 1)
		var called, different int64
		for j := 0; j < len(track.Blocks) && length > 0; j++ {
			for symbol, n := range track.Blocks[j].Runs() {
				if symbol == align.Missing {
					continue
				}
				if symbol == align.Different {
					different++
				}
				for called += n; called >= length; called, different = called-length, 0 {
					if windows++; different < few {
						identical, kept = identical+1, kept+float64(different)
					}
				}
			}
		}
	}
	return identical / max(windows, 1), kept / expected / max(identical, 1)
}
