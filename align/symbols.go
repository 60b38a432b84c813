package align

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// beginsSymbols looks only at the start, and at any digit, so that readSymbols
// can name a bad site.
func beginsSymbols(line []byte) bool {
	return len(bytes.TrimLeft(line[:min(len(line), 32)], "0123456789 \t")) == 0
}

// readSymbols reads IMCoalHMM's text: one chain of 0, 1 and 2, between white space.
func readSymbols(file *source, tracks []*trackBuilder) error {
	track := tracks[0]
	if len(tracks) > 1 || track.named() {
		return errors.New("0/1/2 text holds one pair and no haplotype names: leave out --pair")
	}
	track.startContig(file.contigName(), 0)
	for {
		ahead, err := file.peek(2)
		if err != nil {
			return endOfText(err)
		}
		if len(ahead) == 1 {
			ahead = []byte{ahead[0], ' '}
		}
		n, ok := scanSymbols(ahead, track)
		file.advance(n)
		if !ok {
			field, _ := cutField(ahead[n:])
			return file.errorf("site %d is %s, but 0/1/2 text holds only 0, 1 and 2, with white space between them",
				track.contig.End+1, excerpt(field))
		}
	}
}

// scanSymbols adds the symbols of text to a track and returns the bytes that it
// used, stopping at a bad field. It leaves the last byte, since only the next
// shows whether a digit stands alone.
func scanSymbols(text []byte, track *trackBuilder) (used int, ok bool) {
	for used < len(text)-1 {
		if isSpace(text[used]) {
			used++
			continue
		}
		symbol := Symbol(text[used] - '0')
		if symbol > Missing || !isSpace(text[used+1]) {
			return used, false
		}
		run := repeats(text[used:len(text)-1], binary.LittleEndian.Uint16(text[used:]))
		track.add(symbol, int64(max(run, 1)))
		used += max(2*run, 1)
	}
	return used, true
}

// repeats counts the copies of a two-byte unit at the start of text.
func repeats(text []byte, unit uint16) int {
	word, rest := uint64(unit)*0x0001_0001_0001_0001, text
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest) == word {
		rest = rest[8:]
	}
	for len(rest) >= 2 && binary.LittleEndian.Uint16(rest) == unit {
		rest = rest[2:]
	}
	return (len(text) - len(rest)) / 2
}
