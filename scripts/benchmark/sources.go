package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

var (
	sixDiploids = strings.Fields("--all-callable --pop A=pop1_1,pop1_2,pop1_3 --pop B=pop2_1,pop2_2,pop2_3")

	cohort = input{"cohort", "isolation", humanLike, 4, 25e6, "6,6", ".vcf", sixDiploids, false}
	rad    = input{"rad", "isolation", humanLike, 10, 10e6, "1,1", vcf, nil, false}
	mapped = input{"mapped", "isolation", apeLike, 4, 25e6, "1,1", vcf, callable, false}
	// These are aml's model im, with a theta of 10 and a migration of 2.
	loci = input{
		"loci", "iim", "isolation_period=1e-8,migration_period=0.001,coal_rate=1000,recomb_rate=1e-9,migration_rate=1000",
		2400, 5000, "6,6", vcf, sixDiploids, false,
	}
)

func (b *bench) humans() []string { return b.sharedFiles("multihetsep/Yoruba_French.*.gz") }

func (b *bench) alignedApes() []string { return b.sharedFiles("maf/apes-chr1/*.maf.xz") }

// sharedFiles takes a share of them under -scale: the last, since those are the shortest chromosomes.
func (b *bench) sharedFiles(pattern string) []string {
	pattern = filepath.Join(b.shared, "data", pattern)
	paths := script.Must(filepath.Glob(pattern))
	if len(paths) == 0 {
		script.Require(fmt.Errorf("%w: there is no %s; see -shared", errSkipped, pattern))
	}
	return paths[len(paths)-int(math.Ceil(min(b.scale, 1)*float64(len(paths)))):]
}

// written gives the path of a file, which it writes unless an earlier row has.
func (b *bench) written(name string, write func(io.Writer)) string {
	path := b.path(name)
	if !exists(path) {
		file := script.Must(os.Create(path + ".part"))
		w := bufio.NewWriter(file)
		write(w)
		script.Require(errors.Join(w.Flush(), file.Close()))
		script.Require(os.Rename(file.Name(), path))
	}
	return path
}

// writtenAlong writes a row for each step along an input's chromosomes. The columns are those after the start.
func (b *bench) writtenAlong(in input, name string, step int, columns func(start, end int) string) string {
	chromosomes, length := b.size(in)
	return b.written(name, func(w io.Writer) {
		for c := range chromosomes {
			for start := 0; start < length; start += step {
				fmt.Fprintf(w, "chr%d\t%d\t%s\n", c+1, start, columns(start, min(start+step, length)))
			}
		}
	})
}

// radLoci are 150 bases in every 20 kb.
func (b *bench) radLoci() []string {
	bed := b.writtenAlong(rad, "rad.bed", 20_000, func(start, end int) string { return fmt.Sprint(min(start+150, end)) })
	return append(b.raw(rad), "--include", bed)
}

// withMaps adds rates that change every 10 kb. They change little, since the data have even ones.
func (b *bench) withMaps() []string {
	arguments := b.raw(mapped)
	for i, kind := range []string{"mutation", "recombination"} {
		random := rand.New(rand.NewPCG(5, uint64(i)))
		rates := func(_, end int) string { return fmt.Sprintf("%d\t%.3f", end, 0.8+0.4*random.Float64()) }
		arguments = append(arguments, "--"+kind+"-map", b.writtenAlong(mapped, kind+".bedgraph", 10_000, rates))
	}
	return arguments
}

// unphased writes the cohort's genotypes as a caller does.
func (b *bench) unphased() []string {
	b.raw(cohort)
	return append(slices.Clone(cohort.flags), b.written("unphased.vcf", func(w io.Writer) {
		file := script.Must(os.Open(b.rawPath(cohort)))
		defer file.Close()
		lines, unphase := bufio.NewScanner(file), strings.NewReplacer("1|0", "0/1", "|", "/")
		for lines.Scan() {
			fmt.Fprintln(w, unphase.Replace(lines.Text()))
		}
		script.Require(lines.Err())
	}))
}

func (b *bench) asBCF() []string {
	bcftools, err := exec.LookPath("bcftools")
	if err != nil {
		script.Require(fmt.Errorf("%w: this needs bcftools", errSkipped))
	}
	b.raw(cohort)
	path := b.path("cohort.bcf")
	if !exists(path) {
		b.run(bcftools, "view", "-Ob", "-o", path, b.rawPath(cohort))
	}
	return append(slices.Clone(cohort.flags), path)
}
