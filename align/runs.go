package align

import "encoding/binary"

// state is what some columns of an alignment become: a Reason, or one of these.
type state uint8

const (
	sameState state = state(reasonCount) + iota
	differentState
	droppedState
	// heterozygousState is missing, since the code of two bases does not say which haplotype has which.
	heterozygousState
	stateBits = 5
)

// run is adjacent columns in one state, of which lower are called and in lower case.
type run struct {
	state         state
	length, lower int64
}

// runs is a compact list of them.
type runs []byte

func (list runs) with(r run) runs {
	if r.length == 0 {
		return list
	}
	list = binary.AppendUvarint(list, uint64(r.length)<<stateBits|uint64(r.state))
	if r.state >= sameState {
		list = binary.AppendUvarint(list, uint64(r.lower))
	}
	return list
}

// cut splits off the first run.
func (list runs) cut() (first run, rest runs) {
	head, size := binary.Uvarint(list)
	first, rest = run{state: state(head & (1<<stateBits - 1)), length: int64(head >> stateBits)}, list[size:]
	if first.state >= sameState {
		lower, size := binary.Uvarint(rest)
		first.lower, rest = int64(lower), rest[size:]
	}
	return first, rest
}

// part is n of the run's columns, with their share of its lower case.
func (r run) part(n int64) run {
	if n < r.length {
		r.length, r.lower = n, r.lower*n/r.length
	}
	return r
}

func (t *trackBuilder) addRun(r run) {
	switch r.state {
	case sameState, differentState:
		t.audit.LowerCase += r.part(t.add(Symbol(r.state-sameState), r.length)).lower
	case droppedState:
		t.dropGapColumns(r.length)
	case heterozygousState:
		t.heterozygousCodes += t.add(Missing, r.length)
	default:
		t.mask(Reason(r.state), r.length)
	}
}

func (t *trackBuilder) addRuns(list runs) {
	for len(list) > 0 {
		var r run
		r, list = list.cut()
		t.addRun(r)
	}
}

// rowComparer feeds every track of a file from the rows of an alignment.
type rowComparer struct {
	*source
	*alphabet
	scratch runs
}

func newRowComparer(file *source) *rowComparer {
	return &rowComparer{source: file, alphabet: newAlphabet(file.Filters, droppedState)}
}

// add takes the next columns, as a row for each chosen haplotype. At a
// character that is not DNA it stops, and gives that row and column.
func (c *rowComparer) add(rows [][]byte) (row, column int, ok bool) {
	for _, track := range c.tracks {
		var done int
		a, b := rows[track.slots[0]], rows[track.slots[1]]
		c.scratch, done = c.compare(c.scratch[:0], a, b)
		if done < len(a) {
			return track.slots[c.culprit(a[done])], done, false
		}
		track.addRuns(c.scratch)
	}
	return 0, 0, true
}

// culprit tells which of two sequences compare stopped at, from the first one's character.
func (t *alphabet) culprit(first byte) int {
	if t.kinds[first] == notABase {
		return 0
	}
	return 1
}
