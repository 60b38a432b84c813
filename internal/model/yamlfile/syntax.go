package yamlfile

import (
	"fmt"
	"regexp"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// slips are the common causes of errors that the library words only in its own terms.
var slips = []struct {
	pattern *regexp.Regexp
	mended  string // what replaces the pattern
	cause   string
}{
	{regexp.MustCompile(`(?m)^([ -]*)\t+`), "$1  ", "the line is indented with a tab, which YAML forbids; use spaces"},
	{regexp.MustCompile(`([-:,] +|\[ *)\*+([\w-]*[./*?])`), "${1}x$2", "a pattern that starts with * needs quotes in YAML"},
	{regexp.MustCompile("(?m)^```"), "#", "``` belongs to Markdown, not to YAML; remove the line"},
	// An invalid byte matches the replacement character.
	{regexp.MustCompile(`\x{FFFD}`), "x", "the text is not UTF-8; save the file in that encoding"},
}

// syntaxError blames a slip only if mending it changes the library's error,
// since each is legal somewhere, as a tab is within brackets.
func syntaxError(path string, text []byte, err error) error {
	for _, slip := range slips {
		at := slip.pattern.FindIndex(text)
		if at == nil {
			continue
		}
		_, other := parseDocuments(slip.pattern.ReplaceAll(text, []byte(slip.mended)))
		if other == nil || other.Error() != err.Error() {
			return fmt.Errorf("%s, line %d: %s", path, 1+textio.CountLines(text[:at[0]]), slip.cause)
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}
