package textio

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const (
	// MaxCount is the largest number that Count reads, and so the last position in a contig.
	MaxCount int64 = 1 << 40
	// MaxClaimed is the longest sequence that a header may announce. Unlike a
	// position, it can call for work and memory with no data behind it.
	MaxClaimed int64 = 1 << 36
)

// CountLines counts the line ends in text.
func CountLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// IsSpace reports whether c separates fields or lines.
func IsSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n') }

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// Trim removes the white space around text.
func Trim(text []byte) []byte {
	for len(text) > 0 && IsSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && IsSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// CutField splits off the first field, which is empty if text is blank.
func CutField(text []byte) (field, rest []byte) {
	start := 0
	for start < len(text) && IsSpace(text[start]) {
		start++
	}
	end := start
	for end < len(text) && !IsSpace(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

// Cells splits a row of a typed or spreadsheet table at white space, commas
// and semicolons, and drops quotes. A row with tabs is not split at commas,
// which may then be a number's thousands separators.
func Cells(row []byte) [][]byte {
	tabs := bytes.IndexByte(row, '\t') >= 0
	return bytes.FieldsFunc(row, func(r rune) bool {
		return r <= ' ' || r == '\u00a0' || r == '"' || !tabs && (r == ',' || r == ';')
	})
}

// Count reads a whole number from 0 to MaxCount.
func Count(digits []byte) (n int64, ok bool) {
	for _, c := range digits {
		n = 10*n + int64(c-'0')
		if !IsDigit(c) || n > MaxCount {
			return 0, false
		}
	}
	return n, len(digits) > 0
}

// ParseCount is Count for a number that must be at least some value, with an
// error that says what the number is.
func ParseCount(what string, digits []byte, least int64) (int64, error) {
	n, ok := Count(digits)
	if !ok || n < least {
		return 0, fmt.Errorf("the %s is %s, not a whole number from %d to 2^40", what, Excerpt(digits), least)
	}
	return n, nil
}

// ParseClaim is ParseCount for a length that a header announces.
func ParseClaim(what string, digits []byte) (int64, error) {
	n, ok := Count(digits)
	if !ok || n > MaxClaimed {
		return 0, fmt.Errorf("the %s is %s, not a whole number up to the limit of 2^36", what, Excerpt(digits))
	}
	return n, nil
}

// Excerpt quotes the start of some text for a message.
func Excerpt(text []byte) string {
	const most = 40
	text = bytes.TrimSpace(text)
	if len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}

// Printable keeps control characters in a name from acting on the terminal.
func Printable(name string) string {
	if quoted := fmt.Sprintf("%q", name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// List joins names for a message, leaving out the end of a long list.
func List(names []string) string {
	const most = 20
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = Printable(names[i])
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// ErrBareCarriageReturn reports such line ends in a file that has others too, so that Decode left them.
var ErrBareCarriageReturn = errors.New("some lines end in a bare carriage return: save the file with LF or CRLF line ends")

// UnknownNameError reports a name that was asked of a file, so that whoever asked can say where it came from.
type UnknownNameError struct {
	// Choices describes the names that the file has.
	Kind, Name, Choices string
}

func (e *UnknownNameError) Error() string {
	return fmt.Sprintf("unknown %s %q: %s", e.Kind, e.Name, e.Choices)
}

// UnknownName makes an UnknownNameError whose choices are formatted.
func UnknownName(kind, name, choices string, args ...any) error {
	return &UnknownNameError{Kind: kind, Name: name, Choices: fmt.Sprintf(choices, args...)}
}
