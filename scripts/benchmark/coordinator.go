package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// eight has the 28 unmasked pairs of eight human haplotypes.
var eight = input{"eight", "isolation", humanLike, 10, 50e6, "4,4", vcf, []string{
	"--all-callable", "--phased", "--all-pairs", "--pop", "A=pop1_1,pop1_2", "--pop", "B=pop2_1,pop2_2",
}, false}

// coordinatorShare is the coordinator's part of a verb's CPU time on a cluster, with that of its server.
// It leaves out what inspect takes to read the data, if there are any, and what it takes to write as many bytes.
func (b *bench) coordinatorShare(u usage, data, output string) figure {
	files := b.writingSeconds(output)
	if data != "" {
		files += b.verb("inspect", data).cpu
	}
	return figure{
		100 * (u.coordinator - files) / (u.cpu - files),
		fmt.Sprintf("%.2f s of %.2f, of which reading and writing take %.2f", u.coordinator, u.cpu, files),
	}
}

// writingSeconds is the CPU time of writing as many bytes as a file or folder holds.
func (b *bench) writingSeconds(path string) float64 {
	var size int64
	script.Require(filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	file, piece := script.Must(os.Create(b.emptied("written"))), make([]byte, 256<<10)
	defer b.emptied("written")
	defer file.Close()
	var before, after syscall.Rusage
	script.Require(syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	for ; size > 0; size -= int64(len(piece)) {
		script.Must(file.Write(piece))
	}
	script.Require(syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return float64(after.Stime.Nano()+after.Utime.Nano()-before.Stime.Nano()-before.Utime.Nano()) / 1e9
}

func (b *bench) shareOfRun(in input, arguments ...string) figure {
	u := b.saving(b.onCluster, arguments...)(in)
	return b.coordinatorShare(u, b.packed(in), b.path(in.name+"-"+arguments[0]))
}

func (b *bench) shareOfSimulate(suffix string) figure {
	output := b.path("simulated" + suffix)
	defer b.emptied("simulated" + suffix)
	in := eight
	in.length *= 6
	return b.coordinatorShare(b.simulateTo(b.onCluster, in, output), "", output)
}

func (b *bench) shareOfDecode(flags ...string) figure {
	defer b.emptied("decoded")
	return b.coordinatorShare(b.decodeEight(b.onCluster, flags...), b.packed(eight), b.path("decoded"))
}

func (b *bench) decodeEight(run route, flags ...string) usage {
	folder := b.path("eight-ideal")
	if !exists(folder + "/result.json") {
		b.verb("fit", b.packed(eight), "--model", eight.model, "--genome", "ideal", "--correct=false", "--out", b.emptied("eight-ideal"))
	}
	return run(append([]string{"decode", folder, "--window", "1kb", "--out", b.emptied("decoded")}, flags...)...)
}

// decodingSpeed is the CPU time for a pair and a Gbp.
func (b *bench) decodingSpeed(flags ...string) figure {
	const pairs = 28
	defer b.emptied("decoded")
	u := b.decodeEight(b.verb, flags...)
	chromosomes, length := b.size(eight)
	return figure{u.cpu / pairs / (float64(chromosomes) * float64(length) / 1e9), u.String()}
}
