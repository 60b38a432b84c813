package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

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
	began := cpuSeconds()
	for ; size > 0; size -= int64(len(piece)) {
		script.Must(file.Write(piece))
	}
	return cpuSeconds() - began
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
