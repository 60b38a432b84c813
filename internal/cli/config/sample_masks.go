package config

import (
	"fmt"
	"slices"
	"strings"
)

// includes is the value of --include: masks for all samples, or as SAMPLE=BED for one.
type includes Input

func (in *includes) Set(text string) error {
	return in.take(text, "", (*paths).Set)
}

func (in *includes) add(text, dir string) error {
	return in.take(text, dir, func(found *paths, pattern string) error { return found.add(pattern, dir) })
}

func (in *includes) take(text, dir string, expand func(*paths, string) error) error {
	sample, pattern, owned := strings.Cut(text, "=")
	if _, err := Expand(dir, text); err == nil || !owned { // a file's name may have = in it
		return expand((*paths)(&in.Include), text)
	}
	sample, pattern = strings.TrimSpace(sample), strings.TrimSpace(pattern)
	if sample == "" || pattern == "" {
		return fmt.Errorf("%q must name a file, or a sample and its file, as SAMPLE=BED", text)
	}
	var found paths
	err := expand(&found, pattern)
	(*Input)(in).addSampleMask(sample, found)
	return err
}

func (*includes) String() string { return "" }
func (*includes) Type() string   { return "files" }

func (in *Input) addSampleMask(sample string, files []string) {
	for _, path := range files {
		if in.SampleMasks == nil {
			in.SampleMasks = map[string][]string{}
		}
		if !slices.Contains(in.SampleMasks[sample], path) {
			in.SampleMasks[sample] = append(in.SampleMasks[sample], path)
		}
	}
}
