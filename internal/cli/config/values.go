package config

import (
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/align"
)

// Length is a number of bases, written like 1Mb.
type Length int64

// Set implements pflag.Value.
func (l *Length) Set(text string) error {
	bases, err := align.ParseLength(text)
	*l = Length(bases)
	return err
}

func (l *Length) String() string {
	if *l > 0 && *l%1e6 == 0 {
		return strconv.FormatInt(int64(*l/1e6), 10) + "Mb"
	}
	return strconv.FormatInt(int64(*l), 10)
}

// Type implements pflag.Value.
func (*Length) Type() string { return "length" }

// keyword is a word from a fixed list, in any letter case.
type keyword string

func (k *keyword) Set(text string) error {
	*k = keyword(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-"))
	return nil
}
func (k *keyword) String() string { return string(*k) }
func (*keyword) Type() string     { return "string" }
