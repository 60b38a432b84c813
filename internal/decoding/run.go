package decoding

// Run is one window, or several adjacent ones that are alike in length and counts.
type Run struct {
	Contig     string
	Start, End int64
	// Called and Different are those of each window.
	Called, Different int64
	// Summaries has one for each window.
	Summaries []Summary
}

// Window is a stretch of a contig, from Start (counted from 0) up to End, in bases.
type Window struct {
	Contig     string
	Start, End int64
	// Called and Different count sites, which are bins in binned data.
	Called, Different int64
	Summary
}

// Window gives one of the run's, counted from 0.
func (r *Run) Window(index int) Window {
	length := (r.End - r.Start) / int64(len(r.Summaries))
	start := r.Start + int64(index)*length
	return Window{r.Contig, start, start + length, r.Called, r.Different, r.Summaries[index]}
}
