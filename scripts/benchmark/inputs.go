package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// input is a data set. It is simulated and packed when a row first needs it.
type input struct {
	name          string
	model, values string
	// One of these is multiplied by -scale: the number of chromosomes if they are short.
	chromosomes, length float64
	haplotypes          string
	// suffix is that of the file as a user would have it, and flags are what reading it takes.
	suffix string
	flags  []string
	masked bool
}

const (
	apeLike   = "split_time=0.0006,coal_rate=1500,recomb_rate=0.6"
	humanLike = "split_time=0.00005,coal_rate=2200,recomb_rate=0.7"
	vcf       = ".vcf.gz"
	packed    = ".csw"
)

var (
	callable = []string{"--all-callable"}

	apes      = input{name: "apes", model: "isolation", values: "split_time=0.004,coal_rate=500,recomb_rate=0.4", flags: []string{"--pair", "hg18,pantro2"}}
	genome    = input{"genome", "isolation", apeLike, 24, 125e6, "1,1", vcf, callable, false}
	masks     = input{"masks", "isolation", humanLike, 10, 100e6, "1,1", vcf, callable, true}
	scaffolds = input{"scaffolds", "isolation", apeLike, 100_000, 5000, "1,1", vcf, callable, false}
	sample    = input{"haplotypes", "isolation", humanLike, 6, 50e6, "8,8", vcf, strings.Fields(
		"--all-callable --all-pairs --pop A=pop1_1,pop1_2,pop1_3,pop1_4 --pop B=pop2_1,pop2_2,pop2_3,pop2_4"), false}
	huge = input{"huge", "isolation", humanLike, 240, 125e6, "1,1", packed, nil, false}
	flow = input{"flow", "iim", "isolation_period=0.0007,migration_period=0.003,coal_rate=1300,recomb_rate=0.5,migration_rate=350", 4, 25e6, "1,1", packed, nil, false}
)

// eight has the 28 unmasked pairs of eight human haplotypes.
var eight = input{"eight", "isolation", humanLike, 10, 50e6, "4,4", vcf, []string{
	"--all-callable", "--phased", "--all-pairs", "--pop", "A=pop1_1,pop1_2", "--pop", "B=pop2_1,pop2_2",
}, false}

func (b *bench) rawPath(in input) string {
	if in.name == apes.name {
		return b.apes
	}
	return b.path(in.name + in.suffix)
}

func (b *bench) size(in input) (chromosomes, length int) {
	if in.length <= 1e6 {
		return int(math.Ceil(in.chromosomes * b.scale)), int(in.length)
	}
	return int(in.chromosomes), int(math.Ceil(in.length * b.scale))
}

func (b *bench) simulate(in input) usage { return b.simulateTo(b.verb, in, b.rawPath(in)) }

func (b *bench) simulateTo(run route, in input, path string) usage {
	chromosomes, length := b.size(in)
	if in.masked {
		writeMask(b.path(in.name+".bed"), chromosomes, length)
	}
	return run("simulate", "--overwrite", "--model", in.model, "--set", in.values, "--haplotypes", in.haplotypes,
		"--chromosomes", strconv.Itoa(chromosomes), "--length", strconv.Itoa(length), "-o", path)
}

// writeMask hides a third of the sites, in 1.4 runs for each kb, as a mappability mask does.
func writeMask(path string, chromosomes, length int) {
	file := script.Must(os.Create(path))
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	draw := func(mean float64) int { return 1 + int(mean*random.ExpFloat64()) }
	for c := range chromosomes {
		for start := draw(475); start < length; {
			end := min(start+draw(238), length)
			fmt.Fprintf(w, "chr%d\t%d\t%d\n", c+1, start, end)
			start = end + draw(475)
		}
	}
	script.Require(errors.Join(w.Flush(), file.Close()))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// raw gives the arguments that read an input as a user would have it.
func (b *bench) raw(in input) []string {
	switch path := b.rawPath(in); {
	case exists(path):
	case in.name == apes.name:
		script.Require(fmt.Errorf("%w: there is no %s; see -apes", errSkipped, path))
	default:
		b.simulate(in)
	}
	arguments := slices.Concat(in.flags, []string{b.rawPath(in)})
	if in.masked {
		arguments = append(arguments, "--exclude", b.path(in.name+".bed"))
	}
	return arguments
}

func (b *bench) prepare(in input) usage {
	return b.verb(append([]string{"prepare", "--overwrite", "-o", b.path(in.name + packed)}, b.raw(in)...)...)
}

// packed gives the path of an input in the packed format.
func (b *bench) packed(in input) string {
	path := b.path(in.name + packed)
	switch {
	case exists(path):
	case in.suffix == packed:
		b.simulate(in)
	default:
		b.prepare(in)
	}
	return path
}

// writePoints saves a table of points around an input's true values.
func (b *bench) writePoints(in input, count int) string {
	names, values := parseValues(in.values)
	table, random := []byte(strings.Join(names, "\t")+"\n"), rand.New(rand.NewPCG(3, 4))
	for range count {
		for _, value := range values {
			table = fmt.Appendf(table, "%g\t", value*math.Exp(random.Float64()-0.5))
		}
		table[len(table)-1] = '\n'
	}
	path := b.path("points.tsv")
	script.Require(os.WriteFile(path, table, 0o666))
	return path
}

func parseValues(text string) (names []string, values []float64) {
	for assignment := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(assignment, "=")
		names = append(names, name)
		values = append(values, script.Must(strconv.ParseFloat(number, 64)))
	}
	return names, values
}
