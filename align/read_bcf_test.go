package align

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// declarations are what BCF needs of a header. Their order and the quoted IDX try its dictionary.
const declarations = `##FILTER=<ID=q10,Description="a trap, \"IDX=7\",IDX=9">
##FILTER=<ID=x,Description="">
##INFO=<ID=X,Number=1,Type=Integer,Description="">
##INFO=<ID=INDEL,Number=0,Type=Flag,Description="">
##INFO=<ID=DP,Number=1,Type=Integer,Description="">
##INFO=<ID=MinDP,Number=1,Type=Integer,Description="">
##INFO=<ID=END,Number=1,Type=Integer,Description="">
##INFO=<ID=SVLEN,Number=.,Type=Integer,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">
##FORMAT=<ID=MIN_DP,Number=1,Type=Integer,Description="">
##FORMAT=<ID=GQ,Number=1,Type=Float,Description="">
##FORMAT=<ID=RGQ,Number=1,Type=Integer,Description="">
##FORMAT=<ID=GQX,Number=1,Type=Integer,Description="">
##FORMAT=<ID=AD,Number=.,Type=Integer,Description="">
##FORMAT=<ID=PL,Number=.,Type=Integer,Description="">
##FORMAT=<ID=GL,Number=.,Type=Float,Description="">
##FORMAT=<ID=FT,Number=1,Type=String,Description="">
##FORMAT=<ID=PS,Number=1,Type=Integer,Description="">
##FORMAT=<ID=PSL,Number=.,Type=String,Description="">
##FORMAT=<ID=LEN,Number=1,Type=Integer,Description="">
`

func bcftools(tb testing.TB, input string, args ...string) (string, error) {
	tb.Helper()
	command := exec.Command(testenv.Program(tb, "bcftools"), args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	return string(output), err
}

// asBCF is uncompressed.
func asBCF(tb testing.TB, text string) (string, error) {
	tb.Helper()
	return bcftools(tb, strings.Replace(text, "#CHROM", declarations+"#CHROM", 1), "view", "--no-version", "-Ou")
}

// wantSameData compares all but the files' names.
func wantSameData(t *testing.T, got, want *Dataset) {
	t.Helper()
	for _, data := range []*Dataset{got, want} {
		for _, track := range data.Tracks {
			for i := range track.Contigs {
				track.Contigs[i].Path = ""
			}
		}
		for i := 0; data.Genotypes != nil && i < len(data.Genotypes.Contigs); i++ {
			data.Genotypes.Contigs[i].Path = ""
		}
	}
	if !reflect.DeepEqual(got.Tracks, want.Tracks) {
		t.Errorf("the tracks differ: %d have %+v, want %d with %+v", len(got.Tracks), got.Counts(), len(want.Tracks), want.Counts())
	}
	if !reflect.DeepEqual(got.Genotypes, want.Genotypes) {
		t.Error("the genotypes differ")
	}
	if !reflect.DeepEqual(got.Phasing, want.Phasing) || !reflect.DeepEqual(got.LeftOut, want.LeftOut) || len(got.doubts) != len(want.doubts) {
		t.Errorf("got %v, %v and %v, want %v, %v and %v", got.Phasing, got.LeftOut, got.doubts, want.Phasing, want.LeftOut, want.doubts)
	}
}

func TestVCFTrapsAsBCF(t *testing.T) {
	for _, trap := range vcfTraps {
		t.Run(trap.name, func(t *testing.T) {
			stored, err := asBCF(t, asVCF(trap.records))
			if err != nil && strings.Contains(trap.records, " |") {
				t.Skip("this bcftools is older than VCF 4.4")
			}
			testenv.NoError(t, err)
			if got := spell(mustLoad(t, trap.opts, save(t, stored)).Blocks()); got != "0:"+trap.want {
				t.Errorf("got %s, want 0:%s", got, trap.want)
			}
		})
	}
}

func TestPublicVCFsAsBCF(t *testing.T) {
	for name, opts := range map[string]Options{
		"test_nist.b37_chr20_100kbp_at_10mb.vcf.gz": {Masks: Masks{AllCallable: true}, Filters: Filters{MinQual: 900, MinDepth: 300}},
		"ag1000_pixy_invariant_test.vcf.gz":         {Masks: Masks{AllCallable: true, AllContigs: true}, Filters: Filters{MinGQ: 30, MaxDepth: 40}},
		"multiallelic_test.vcf.gz":                  {},
		"haploid_test.vcf.gz":                       {Masks: Masks{AllCallable: true}},
	} {
		t.Run(name, func(t *testing.T) {
			path := testenv.Shared(t, "data/vcf/"+name)
			samples := strings.Fields(testenv.Must(bcftools(t, "", "query", "-l", path)))
			opts.Populations, opts.DrawPhase, opts.Trust = []Population{{Name: "all", Members: samples}}, true, []string{"merged"}
			stored, err := bcftools(t, "", "view", "-Ob", path)
			testenv.NoError(t, err)
			wantSameData(t, mustLoad(t, opts, save(t, stored)), mustLoad(t, opts, path))
		})
	}
}

func TestBCFRefusals(t *testing.T) {
	whole, err := asBCF(t, asVCF("2 A C 0/1 0/0 + 4 A C 0/1 0/0"))
	testenv.NoError(t, err)
	first := strings.IndexByte(whole[9:], 0) + 10
	second := (first + len(whole)) / 2
	with := func(offset int, value uint32) string {
		stored := []byte(whole)
		binary.LittleEndian.PutUint32(stored[offset:], value)
		return string(stored)
	}
	for want, stored := range map[string]string{
		"header claims over 256 MB":                     with(5, 1<<30),
		"record 1: the BCF is truncated":                whole[:first+20],
		"record 2: the BCF is truncated":                whole[:len(whole)-1],
		"record 2: it claims over 256 MB":               with(second, 1<<30),
		"record 2: the header has no contig number 5":   with(second+8, 5),
		"record 2: POS 1 follows 2":                     with(second+12, 0),
		"record 1: its values do not fit":               with(first+24, 9<<16),
		"record 2: the record has 1 samples":            with(second+28, 1<<24|1),
		"record 2: sample A: the genotype has allele 3": with(len(whole)-4, 0x0202_0802),
		"have the same IDX":                             strings.Replace(whole, "IDX=2>", "IDX=1>", 1),
		"no records":                                    whole[:first],
	} {
		_, err := Load(t.Context(), []string{save(t, stored)}, variantsOf("A"))
		wantError(t, err, want)
	}
	_, err = Load(t.Context(), []string{save(t, whole)}, Options{Format: formatMAF})
	wantError(t, err, "this is BCF, not maf")
}

// smallBCF is written out from the specification. It has no IDX, and its second sample is haploid.
func smallBCF() string {
	header := strings.Replace(vcfHeader, "#CHROM", "##INFO=<ID=DP>\n##FORMAT=<ID=DP>\n##FORMAT=<ID=GT>\n#CHROM", 1) + "\x00"
	site := "\x00\x00\x00\x00" + "\x02\x00\x00\x00" + "\x01\x00\x00\x00" + "\x01\x00\x80\x7f" + "\x01\x00\x02\x00" + "\x02\x00\x00\x02" +
		"\x07" + "\x17A" + "\x17C" + "\x11\x00" + "\x11\x01\x11\x09"
	samples := "\x11\x02\x21" + "\x03\x05\x03\x81" + "\x11\x01\x12" + "\x2c\x01\x00\x80"
	size := func(text string) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(len(text)))) }
	return "BCF\x02\x02" + size(header) + header + size(site) + size(samples) + site + samples
}

func TestBCFOfTheSpecification(t *testing.T) {
	path := save(t, smallBCF())
	for _, c := range []struct {
		pair    string
		filters Filters
		want    string
	}{
		{"A", Filters{MinDepth: 300, MinQual: 10}, "0:0010000000"},
		{"A", Filters{MinDepth: 301}, "0:0020000000"},
		{"A:0,B", Filters{}, "0:0000000000"},
		{"A:1,B", Filters{}, "0:0010000000"},
		{"A:1,B", Filters{MinDepth: 1}, "0:0020000000"},
	} {
		opts := variantsOf(c.pair)
		opts.Filters = c.filters
		if got := spell(mustLoad(t, opts, path).Blocks()); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func FuzzBCF(f *testing.F) {
	f.Add([]byte(smallBCF()), "A:0,B", true)
	if _, err := exec.LookPath("bcftools"); err == nil {
		for _, trap := range vcfTraps {
			if stored, err := asBCF(f, asVCF(trap.records)); err == nil {
				f.Add([]byte(stored), trap.opts.Pair, trap.opts.Filters != Filters{})
			}
		}
	}
	f.Fuzz(func(t *testing.T, stored []byte, pair string, filtered bool) {
		if !bytes.HasPrefix(stored, []byte("BCF")) {
			return
		}
		opts := variantsOf(pair)
		if filtered {
			opts.Filters = Filters{MinQual: 30, MinGQ: 20, MinDepth: 5, MaxDepth: 20}
		}
		checkAnyText(t, string(stored), opts)
	})
}
