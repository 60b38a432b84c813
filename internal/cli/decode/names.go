package decode

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainText percent-encodes what would make a name more or less than one cell
// of text: in a table, in a genome browser, on a web page or in a spreadsheet,
// which may also start a cell after a comma or semicolon.
func plainText(name string) string {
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

var notInStem = regexp.MustCompile(`[^A-Za-z0-9]+`)

// fileStems gives each pair a file name that is safe in any shell, and its own on any file system.
func fileStems(pairs []*pair) (stems []string) {
	const longest = 100
	taken := map[string]bool{}
	for _, p := range pairs {
		base := "pair_" + notInStem.ReplaceAllString(p.name, "_")
		base = strings.TrimRight(strings.Replace(base[:min(len(base), longest)], "__", "_", 1), "_")
		stem := base
		for number := 2; taken[strings.ToLower(stem)]; number++ {
			stem = fmt.Sprintf("%s-%d", base, number)
		}
		taken[strings.ToLower(stem)], stems = true, append(stems, stem)
	}
	return stems
}
