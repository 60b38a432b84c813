package bcf

import (
	"bytes"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// mostUnused limits the numbers that an IDX may pass over, since each takes memory.
const mostUnused = 1 << 20

// dictionary has the name of each number. Numbers that are not in use have none.
type dictionary [][]byte

func (d dictionary) name(number int32) []byte {
	if uint(number) >= uint(len(d)) {
		return nil
	}
	return d[number]
}

// readDictionaries numbers the contigs, and the keys of FILTER, INFO and FORMAT. Those three share their numbers.
func (r *Reader) readDictionaries() error {
	r.words = dictionary{[]byte("PASS")}
	known := map[string]bool{"PASS": true}
	at := textio.Place{}
	for line := range bytes.Lines(r.Header) {
		at.Line++
		kind, entries, _ := bytes.Cut(textio.Trim(line), []byte("=<"))
		var err error
		switch string(kind) {
		case "##contig":
			id, number := idAndNumber(entries)
			err = r.contigs.add(id, number, at.Line)
		case "##FILTER", "##INFO", "##FORMAT":
			if id, number := idAndNumber(entries); number != nil || !known[string(id)] {
				known[string(id)] = true
				err = r.words.add(id, number, at.Line)
			}
		}
		if err != nil {
			return at.Errorf("%w", err)
		}
	}
	return nil
}

// add gives a name the number of its IDX or, if that is nil, the next one.
func (d *dictionary) add(name, digits []byte, line int64) error {
	number, valid := textio.Count(digits)
	switch {
	case digits == nil:
		number = int64(len(*d))
	case !valid || number > line+mostUnused:
		return fmt.Errorf("the IDX is %s, which is not the number of an entry", textio.Excerpt(digits))
	}
	for int64(len(*d)) <= number {
		*d = append(*d, nil)
	}
	if earlier := (*d)[number]; earlier != nil && !bytes.Equal(earlier, name) {
		return fmt.Errorf("%s and %s have the same IDX", textio.Excerpt(earlier), textio.Excerpt(name))
	}
	(*d)[number] = name
	return nil
}

// idAndNumber finds ID and IDX among the entries of a header line. A description may quote either.
func idAndNumber(entries []byte) (id, number []byte) {
	entries = bytes.TrimSuffix(entries, []byte{'>'})
	for len(entries) > 0 {
		end, quoted := 0, false
		for ; end < len(entries) && (quoted || entries[end] != ','); end++ {
			if entries[end] == '"' {
				quoted = !quoted
			} else if quoted && entries[end] == '\\' && end+1 < len(entries) {
				end++
			}
		}
		key, value, _ := bytes.Cut(textio.Trim(entries[:end]), []byte{'='})
		switch string(key) {
		case "ID":
			id = value
		case "IDX":
			number = value
		}
		entries = entries[min(end+1, len(entries)):]
	}
	return id, number
}
