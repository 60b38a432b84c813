package align

import (
	"io"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// checkData requires that every position is accounted for, in blocks that decode and pack.
func checkData(t *testing.T, data *Dataset) {
	t.Helper()
	for _, track := range data.Tracks {
		for contig, blocks := range track.ByContig() {
			if len(blocks) > 0 && (contig.Sites()+contig.Audit().DroppedGapColumns)*max(blocks[0].BinSize, 1) != contig.End-contig.Start {
				t.Errorf("positions are unaccounted for in %+v", contig)
			}
		}
	}
	blocks, err := DecodeBlocks(AppendBlocks(nil, data.Blocks()))
	var called int64
	for _, block := range blocks {
		called += block.Counts().Called()
	}
	if err != nil || called != data.Counts().Called() {
		t.Errorf("blocks hold %d called sites of %d, error %v", called, data.Counts().Called(), err)
	}
	if err := WritePacked(io.Discard, data); err != nil {
		t.Error(err)
	}
}

// checkAnyText reads from memory, as files would slow the fuzzer a hundredfold.
func checkAnyText(t *testing.T, text string, opts Options) {
	t.Helper()
	opts.BlockSize = 1 << 34
	if opts.Validate() != nil {
		return
	}
	r := &request{Options: opts, ctx: t.Context(), selection: &region.Selection{}}
	files := []*source{r.newSource("-")}
	defer closeGenomes(files)
	decoded, err := textio.Decode(strings.NewReader(text))
	if err != nil {
		return
	}
	defer decoded.Close()
	if files[0].readText(textio.NewCursor(t.Context(), decoded)) != nil || files[0].genome != nil {
		return
	}
	if data, err := r.join(files, nil, []Input{files[0].input}); err == nil {
		checkData(t, data)
	}
}

// fuzzFormat seeds a target with the format's sample and traps.
func fuzzFormat(f *testing.F, format string, opts Options) {
	if sample, found := samples[format]; found {
		f.Add(sample, "", false)
	}
	for _, trap := range traps {
		if strings.HasPrefix(trap.name, format+"/") || trap.opts.Format == format {
			f.Add(trap.text, trap.opts.Pair, trap.opts.Filters != Filters{})
		}
	}
	f.Fuzz(func(t *testing.T, text, pair string, filtered bool) {
		opts := opts
		if opts.Format, opts.Pair, opts.Unphased = format, pair, true; filtered {
			opts.Filters = Filters{MinQual: 30, MinGQ: 20, MinDepth: 5, MaxDepth: 20, MaskLowerCase: true, IndelMargin: 2, MinAlignmentLength: 2}
		}
		checkAnyText(t, text, opts)
	})
}

func FuzzVCF(f *testing.F) {
	for _, trap := range vcfTraps {
		f.Add(asVCF(trap.records), trap.opts.Pair, trap.opts.Filters != Filters{})
	}
	fuzzFormat(f, formatVCF, variantsOf(""))
}

func FuzzMAF(f *testing.F)         { fuzzFormat(f, formatMAF, Options{}) }
func FuzzAXT(f *testing.F)         { fuzzFormat(f, formatAXT, Options{}) }
func FuzzFASTA(f *testing.F)       { fuzzFormat(f, formatFASTA, Options{}) }
func FuzzConsensus(f *testing.F)   { fuzzFormat(f, formatConsensus, Options{}) }
func FuzzPSMCFA(f *testing.F)      { fuzzFormat(f, formatPSMCFA, Options{}) }
func FuzzPHYLIP(f *testing.F)      { fuzzFormat(f, formatPHYLIP, Options{}) }
func FuzzMS(f *testing.F)          { fuzzFormat(f, formatMS, Options{}) }
func FuzzMultihetsep(f *testing.F) { fuzzFormat(f, formatMultihetsep, Options{}) }
func FuzzSymbols(f *testing.F)     { fuzzFormat(f, formatSymbols, Options{}) }

// FuzzRecognise leaves the format to the content.
func FuzzRecognise(f *testing.F) {
	for _, text := range samples {
		f.Add(text, "", false)
	}
	for _, bad := range badFiles {
		f.Add(bad.content, bad.pair, false)
	}
	fuzzFormat(f, "", Options{})
}

func FuzzZipHMM(f *testing.F) {
	f.Add(grammarOf(6, "3 0 0\n4 3 1"), "4 2 3")
	f.Fuzz(func(t *testing.T, grammar, sequence string) {
		if data, err := Load(t.Context(), []string{saveAll(t, "data_structure", grammar, "nStates2seq/4.seq", sequence)}, Options{}); err == nil {
			checkData(t, data)
		}
	})
}
