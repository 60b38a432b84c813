package ziphmm

import (
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// The literal symbols are IMCoalHMM's: same, different and missing.
const (
	different   = 1
	maxLiterals = 3
	mixed       = -1
)

// symbol is a literal, or stands for two earlier symbols in a row.
type symbol struct {
	left, right int32
	// literal is the only one in the expansion, or mixed.
	literal int8
	// length and cost, the steps and differences of an expansion, stop growing at tooLarge.
	length, cost int64
}

const tooLarge = textio.MaxCount

// grammar is the content of a data_structure file.
type grammar struct {
	length  int64 // of all the sequences together
	symbols []symbol
}

func parseGrammar(c *textio.Cursor) (*grammar, error) {
	g := &grammar{length: -1}
	var section string
	var rule []int64
	err := eachWord(c, func(word []byte) (err error) {
		if !textio.IsDigit(word[0]) {
			section = string(word)
			return nil
		}
		number, err := textio.ParseClaim("number", word)
		if err != nil {
			return err
		}
		switch section {
		case "orig_alphabet_size":
			return g.addLiterals(number)
		case "orig_seq_length":
			g.length = number
		case "nStates2alphabet_size":
		case "symbol2pair":
			rule = append(rule, number)
			if len(rule) == 3 {
				err, rule = g.addRule(rule[0], rule[1], rule[2]), rule[:0]
			}
		default:
			return fmt.Errorf("%s is not a section of a ZipHMM data_structure", textio.Excerpt([]byte(section)))
		}
		return err
	})
	if err == nil && (len(rule) > 0 || g.length < 0 || len(g.symbols) == 0) {
		err = errors.New("the file is truncated, or lacks orig_alphabet_size or orig_seq_length")
	}
	return g, err
}

func (g *grammar) addLiterals(count int64) error {
	if count > maxLiterals || len(g.symbols) > 0 {
		return fmt.Errorf("the alphabet has %d symbols, but a pair has only 0, 1 and 2: triplets and quartets are not read", count)
	}
	for literal := range int8(count) {
		g.symbols = append(g.symbols, symbol{literal: literal, length: 1, cost: 1})
	}
	return nil
}

// addRule takes symbols only in order and made of earlier ones, which rules out cycles.
func (g *grammar) addRule(number, left, right int64) error {
	if next := int64(len(g.symbols)); number != next {
		return fmt.Errorf("symbol %d is defined where %d should be", number, next)
	}
	if later := max(left, right); later >= number {
		return fmt.Errorf("symbol %d is made of %d, which is not an earlier symbol: the grammar is cyclic or damaged", number, later)
	}
	a, b := &g.symbols[left], &g.symbols[right]
	s := symbol{left: int32(left), right: int32(right), literal: mixed, length: min(a.length+b.length, tooLarge), cost: min(a.cost+b.cost, tooLarge)}
	if a.literal == b.literal && a.literal != mixed {
		s.literal = a.literal
		if s.literal != different {
			s.cost = 1
		}
	}
	g.symbols = append(g.symbols, s)
	return nil
}

// expand yields a sequence as runs of literals.
func (g *grammar) expand(sequence []int32, run func(literal uint8, n int64)) {
	var pending []int32
	for _, top := range sequence {
		for pending = append(pending, top); len(pending) > 0; {
			s := &g.symbols[pending[len(pending)-1]]
			pending = pending[:len(pending)-1]
			if s.literal == mixed {
				pending = append(pending, s.right, s.left)
			} else {
				run(uint8(s.literal), s.length)
			}
		}
	}
}

// eachWord hands over the words of a file. Its one line may be very long, and is never held whole.
func eachWord(c *textio.Cursor, use func(word []byte) error) error {
	const longestWord = 4096
	for {
		ahead, err := c.Peek(longestWord)
		if err != nil {
			return textio.EndOfText(err)
		}
		if textio.IsSpace(ahead[0]) {
			c.Advance(1)
			continue
		}
		word, _ := textio.CutField(ahead[:min(len(ahead), longestWord)])
		if len(word) == longestWord {
			return c.Errorf("%s is too long for a name or a number", textio.Excerpt(word))
		}
		if err := use(word); err != nil {
			return c.Errorf("%w", err)
		}
		c.Consume(len(word), 0)
	}
}
