package program

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/coalswarm/coalswarm/aml"
)

// maxSeed suits msprime, SLiM and R alike. No seed is 0, which some refuse.
const maxSeed = math.MaxInt32

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// CheckName refuses a name that could not stand in a line of the protocol.
func CheckName(name string) error {
	if !validName.MatchString(name) || strings.EqualFold(name, "seed") {
		return fmt.Errorf("%.70q cannot be a name: use up to 64 letters, digits and _, starting with a letter, and not seed", name)
	}
	return nil
}

// conversation writes the requests and reads the replies of one aml.Request.
type conversation struct {
	aml.Request
	columns map[string]int // of the summaries, by name in lower case
}

func newConversation(request aml.Request) (*conversation, error) {
	for _, name := range slices.Concat(request.Parameters, request.Summaries) {
		if err := CheckName(name); err != nil {
			return nil, err
		}
	}
	c := &conversation{request, map[string]int{}}
	for i, name := range request.Summaries {
		c.columns[strings.ToLower(name)] = i
	}
	return c, nil
}

func (c *conversation) request(values []float64, seed uint64) (string, error) {
	if len(values) != len(c.Parameters) {
		return "", fmt.Errorf("takes %d values, not %d", len(c.Parameters), len(values))
	}
	line := strconv.AppendUint([]byte("seed="), 1+seed%maxSeed, 10)
	for i, value := range values {
		line = strconv.AppendFloat(append(line, " "+c.Parameters[i]+"="...), value, 'g', -1, 64)
	}
	return string(line) + "\n", nil
}

// readReply requires the request's seed first, so that a stray line cannot
// shift the answers. It ignores summaries that were not asked for.
func (c *conversation) readReply(request, reply string, summaries []float64) error {
	malformed := func(format string, args ...any) error {
		return fmt.Errorf("answered %.100q, which %s", reply, fmt.Sprintf(format, args...))
	}
	fields := strings.Fields(reply)
	if seed := request[:strings.IndexFunc(request, unicode.IsSpace)]; !strings.EqualFold(fields[0], seed) {
		return malformed("does not start with %s; other output must start with # or go to standard error", seed)
	}
	for i := range summaries {
		summaries[i] = math.NaN()
	}
	for _, field := range fields[1:] {
		name, text, paired := strings.Cut(field, "=")
		column, wanted := c.columns[strings.ToLower(name)]
		value, err := strconv.ParseFloat(text, 64)
		switch {
		case !paired:
			return malformed("has %.40q in place of name=value", field)
		case !wanted:
		case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
			return malformed("gives %s as %.40q, not a number; give 0 for a summary that is undefined", name, text)
		case !math.IsNaN(summaries[column]):
			return malformed("gives %s twice", name)
		default:
			summaries[column] = value
		}
	}
	if missing := slices.IndexFunc(summaries, math.IsNaN); missing >= 0 {
		return malformed("lacks %s", c.Summaries[missing])
	}
	return nil
}
