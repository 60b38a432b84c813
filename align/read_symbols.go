package align

import (
	"bytes"
	"encoding/binary"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// beginsSymbols looks only at the start, and at any digit, so that readSymbols
// can name a bad site.
func beginsSymbols(line []byte) bool {
	return len(bytes.TrimLeft(line[:min(len(line), 32)], "0123456789 \t")) == 0
}

// readSymbols reads IMCoalHMM's text: one chain of 0, 1 and 2, between white space.
func readSymbols(file *source) error {
	if err := file.choose(unnamedPair("0/1/2 text")); err != nil {
		return err
	}
	if _, err := file.startContig(file.chainName(), 0); err != nil {
		return err
	}
	for track := file.tracks[0]; ; {
		ahead, err := file.text.Peek(2)
		if err != nil {
			return textio.EndOfText(err)
		}
		if len(ahead) == 1 {
			ahead = []byte{ahead[0], ' '}
		}
		n, ok := scanSymbols(ahead, track)
		file.text.Advance(n)
		if !ok {
			field, _ := textio.CutField(ahead[n:])
			return file.text.Errorf("site %d is %s, but 0/1/2 text holds only 0, 1 and 2, with white space between them",
				track.position+1, textio.Excerpt(field))
		}
	}
}

// scanSymbols adds the symbols of text to a track and returns the bytes that it
// used, stopping at a bad field. It leaves the last byte, since only the next
// shows whether a digit stands alone.
func scanSymbols(text []byte, track *trackBuilder) (used int, ok bool) {
	for used < len(text)-1 {
		if textio.IsSpace(text[used]) {
			used++
			continue
		}
		symbol := Symbol(text[used] - '0')
		if symbol > Missing || !textio.IsSpace(text[used+1]) {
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
	for len(rest) >= 32 && (binary.LittleEndian.Uint64(rest)^word)|(binary.LittleEndian.Uint64(rest[8:])^word)|
		(binary.LittleEndian.Uint64(rest[16:])^word)|(binary.LittleEndian.Uint64(rest[24:])^word) == 0 {
		rest = rest[32:]
	}
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest) == word {
		rest = rest[8:]
	}
	for len(rest) >= 2 && binary.LittleEndian.Uint16(rest) == unit {
		rest = rest[2:]
	}
	return (len(text) - len(rest)) / 2
}
