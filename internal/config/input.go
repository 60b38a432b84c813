package config

import (
	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/align"
)

// Input says how to turn files into blocks.
type Input struct {
	Pair        string      `json:"pair,omitempty"`
	Populations Populations `json:"pop,omitempty"`
	PairFiles   PairFiles   `json:"-"`
	BlockSize   Length      `json:"block_size"`
	PhaseSeed   uint64      `json:"phase_seed"`
}

func defaultInput() Input { return Input{BlockSize: align.DefaultBlockSize, PhaseSeed: 1} }

func (in *Input) addFlags(f *pflag.FlagSet) {
	group(f, InputFlags, func() {
		f.StringVar(&in.Pair, "pair", "", "the haplotypes `A,B` to compare: record names, or column numbers from 0")
		f.Var(&in.Populations, "pop", "a population, as `NAME=A,B,...`; all pairs within and between populations are used (repeatable)")
		f.Var(&in.PairFiles, "pair-files", "files that each hold one pair, as `12=GLOB` for populations 1 and 2 (repeatable)")
		f.Var(&in.BlockSize, "block-size", "restart the chain every `LENGTH` bases; 0 keeps each sequence whole")
		f.Uint64Var(&in.PhaseSeed, "phase-seed", in.PhaseSeed, "seed for choosing among ambiguous phasings")
	})
}

func (in *Input) validate() error { return nil }

// LoadOptions are the settings that align.Load takes.
func (r *Run) LoadOptions() (align.Options, error) {
	in := &r.Input
	return align.Options{
		Pair: in.Pair, Populations: in.Populations, PairFiles: in.PairFiles,
		BlockSize: int64(in.BlockSize), PhaseSeed: in.PhaseSeed, Threads: r.Threads,
	}, nil
}
