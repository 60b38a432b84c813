package msout

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const maxHaplotypes = 1 << 20

// Command is what the first line of the output says. Unknown numbers are 0.
type Command struct {
	// Haplotypes is also set by the first locus that has any.
	Haplotypes int
	Replicates int64
	// Length is the number of bases in a locus, from -r.
	Length int64
	// Absolute positions are in bases, as under scrm's -SC abs.
	Absolute bool
	// Demes is the number of haplotypes from each population, from -I.
	Demes []int
}

var commandPattern = regexp.MustCompile(`^\S*[A-Za-z]\S*\s+\d+\s+\d+\s+--?[A-Za-z]\S*\s+\S`)

func isCommand(line []byte) bool {
	return len(line) > 0 && !textio.IsDigit(line[0]) && line[0] != '[' && commandPattern.Match(line[:min(len(line), 1024)])
}

func parseCommand(line []byte) (c Command, err error) {
	words := bytes.Fields(line)
	// number reads a word that may be written like 1e6.
	number := func(what string, i int, most int64) int64 {
		var word []byte
		if i < len(words) {
			word = words[i]
		}
		value, parseErr := strconv.ParseFloat(string(word), 64)
		if parseErr != nil || !(0 <= value && value <= float64(most)) {
			if err == nil {
				err = fmt.Errorf("the command's %s is %s, not a number from 0 to %d", what, textio.Excerpt(word), most)
			}
			return 0
		}
		return int64(value)
	}
	c.Haplotypes = int(number("sample size", 1, maxHaplotypes))
	c.Replicates = number("count of replicates", 2, textio.MaxCount)
	for i, word := range words {
		switch string(word) {
		case "-r", "--recombination":
			c.Length = number("locus length", i+2, textio.MaxClaimed)
		case "-SC", "-sc":
			c.Absolute = i+1 < len(words) && strings.EqualFold(string(words[i+1]), "abs")
		case "-I":
			for deme := range int(number("count of populations", i+1, int64(len(words)))) {
				c.Demes = append(c.Demes, int(number("sample size of a population", i+2+deme, maxHaplotypes)))
			}
		}
	}
	return c, err
}
