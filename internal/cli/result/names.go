package result

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// PopulationName is the user's name for a sampled population, which may hold any text.
func (r *Result) PopulationName(number int) string {
	return audit.PopulationName(r.Populations, number)
}

func (r *Result) printableName(number int) string { return textio.Printable(r.PopulationName(number)) }

// PlainText percent-encodes what would make a name more or less than one cell
// of text: in a table, in a genome browser, on a web page or in a spreadsheet,
// which may also start a cell after a comma or semicolon.
func PlainText(name string) string {
	var text strings.Builder
	startsCell := true
	for i := 0; i < len(name); {
		r, size := utf8.DecodeRuneInString(name[i:])
		startsHeader := i == 0 && (r == '#' || name == "track" || name == "browser")
		if startsHeader || startsCell && strings.ContainsRune("=+-@＝＋－＠", r) ||
			strings.ContainsRune(`<>&"'% `, r) || r == utf8.RuneError || !unicode.IsPrint(r) {
			for _, b := range []byte(name[i : i+size]) {
				fmt.Fprintf(&text, "%%%02X", b)
			}
		} else {
			text.WriteRune(r)
		}
		i, startsCell = i+size, r == ',' || r == ';'
	}
	return text.String()
}
