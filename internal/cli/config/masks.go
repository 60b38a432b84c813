package config

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// MaskFiles lists the files that choose sites or give their rates, each with its flag as its format.
func (in *Input) MaskFiles() (masks []align.Input) {
	add := func(flag string, paths ...string) {
		for _, path := range paths {
			masks = append(masks, align.Input{Path: path, Format: flag})
		}
	}
	add("include", in.Include...)
	for _, sample := range slices.Sorted(maps.Keys(in.SampleMasks)) {
		add("include "+sample+"=BED", in.SampleMasks[sample]...)
	}
	add("exclude", in.Exclude...)
	if in.ContigLengths != "" {
		add("contig-lengths", in.ContigLengths)
	}
	add("mutation-map", in.MutationMap...)
	add("recombination-map", in.RecombinationMap...)
	return masks
}

// HashMasks is [Input.MaskFiles] with their hashes. A pipe can be read only once, so it gets none.
func (in *Input) HashMasks() (masks []align.Input, err error) {
	masks = in.MaskFiles()
	for i, mask := range masks {
		masks[i].SHA256, err = hashRegularFile(mask.Path)
		if err != nil {
			return nil, err
		}
	}
	return masks, nil
}

func hashRegularFile(path string) (string, error) {
	if path == textio.Stdin {
		return "", nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
