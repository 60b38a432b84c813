package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// checkInputScaling packs one pair of 3 and 30 Gbp from a pipe, then 10,000 and 100,000 scaffolds.
func checkInputScaling(s *workspace) error {
	sizes := []int{3000, 30_000}
	if s.megabases > 0 {
		sizes = []int{s.megabases}
	}
	for _, megabases := range sizes {
		contigs := max(megabases/100, 1)
		label, differences := fmt.Sprintf("%g Gbp", float64(contigs)/10), contigs*100_000
		symbols := []byte(strings.Repeat("0 ", 999) + "1\n")
		s.pack("0/1/2, "+label, differences, func(w io.Writer) {
			for range differences {
				_, _ = w.Write(symbols) // the command says if it stopped reading
			}
		}, "-")
		s.pack("VCF, "+label, differences, regularVCF(contigs, 100_000), "--trust", "spacing", "--all-callable", "-")
		s.repack(label, differences)
	}
	run := strings.Repeat("A", 999)
	for _, count := range []int{10_000, 100_000} {
		label := fmt.Sprint(count, " scaffolds")
		s.save("callable.bed", numbered(count, "s%d 0 10000\n"))
		s.pack("VCF and BED, "+label, 10*count, regularVCF(count, 10), "--trust", "spacing", "--include", "callable.bed", "-")
		s.repack(label, 10*count)
		s.pack("MAF, "+label, count, numbered(count, "a\ns a.s%d 0 1000 + 1000 "+run+"A\ns b.s%[1]d 0 1000 + 1000 "+run+"C\n\n"), "-")
		s.save("A.fa", numbered(count, ">s%d\n"+run+"A\n"))
		s.save("C.fa", numbered(count, ">s%d\n"+run+"C\n"))
		s.pack("FASTA, "+label, count, func(io.Writer) {}, "--pair", "A,C", "A.fa", "C.fa")
	}
	return nil
}

// pack runs prepare on some standard input, checks what it read and prints what GNU time says it took.
func (s *workspace) pack(label string, differences int, input func(io.Writer), args ...string) {
	binary := script.Must(filepath.Abs(s.binary))
	line := []string{"-o", "usage", "-f", "%U %S %M", binary, "prepare", "--overwrite", "--threads", "1", "-o", "out.csw"}
	command := exec.CommandContext(s.ctx, "time", append(line, args...)...)
	var log strings.Builder
	command.Dir, command.Stderr = s.dir, &log
	pipe, err := command.StdinPipe()
	script.Require(cmp.Or(err, command.Start()))
	_ = stream(pipe, input) // the command says if it stopped reading
	read := command.Wait() == nil && strings.Contains(log.String(), fmt.Sprintf("different=%d ", differences))
	script.Require(target(read, "%s: want %d differences\n%s", label, differences, &log))
	usage := script.Must(os.ReadFile(s.path("usage")))
	var user, system, kilobytes float64
	script.Must(fmt.Sscan(string(usage), &user, &system, &kilobytes))
	fmt.Printf("%-32s %7.2f s of CPU %6.0f MB\n", label, user+system, kilobytes/1024)
}

func (s *workspace) repack(label string, differences int) {
	script.Require(os.Rename(s.path("out.csw"), s.path("pair.csw")))
	s.pack("packed, "+label, differences, func(io.Writer) {}, "pair.csw")
}

// regularVCF has a heterozygous site at every 1,000th base, so it looks thinned unless its spacing is trusted.
func regularVCF(contigs, sites int) func(io.Writer) {
	return func(w io.Writer) {
		fmt.Fprintln(w, "##fileformat=VCFv4.2")
		numbered(contigs, fmt.Sprintf("##contig=<ID=s%%d,length=%d>\n", 1000*sites))(w)
		fmt.Fprintln(w, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS")
		for c := range contigs {
			numbered(sites, fmt.Sprintf("s%d\t%%d000\t.\tA\tC\t.\tPASS\t.\tGT\t0/1\n", c+1))(w)
		}
	}
}
