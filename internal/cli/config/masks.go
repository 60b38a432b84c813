package config

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// HashMasks lists the files that choose sites, each with its flag as its format.
// A pipe can be read only once, so it gets no hash.
func (in *Input) HashMasks() (masks []align.Input, err error) {
	for _, path := range in.Include {
		masks = append(masks, align.Input{Path: path, Format: "include"})
	}
	for _, path := range in.Exclude {
		masks = append(masks, align.Input{Path: path, Format: "exclude"})
	}
	if in.ContigLengths != "" {
		masks = append(masks, align.Input{Path: in.ContigLengths, Format: "contig-lengths"})
	}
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
