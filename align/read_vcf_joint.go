package align

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// joinsSamples reports whether the files must be read side by side: because
// they are VCFs among which the named samples are spread, or samples have their own masks.
func (r *request) joinsSamples(paths []string) bool {
	if len(r.SampleMasks) > 0 {
		return true
	}
	wanted := r.namedSamples()
	if len(wanted) == 0 || len(paths) < 2 || len(r.PairFiles) > 0 {
		return false
	}
	sets := map[string]bool{}
	for _, path := range paths {
		held := "any" // a pipe cannot be looked into
		if !isPipe(path) {
			samples, err := r.samplesIn(path)
			if err != nil {
				return false // the file's own reader reports it
			}
			samples = slices.DeleteFunc(samples, func(name string) bool { return !wanted[name] })
			held = fmt.Sprintf("%q", slices.Sorted(slices.Values(samples)))
		}
		sets[held] = true
	}
	return len(sets) > 1
}

// namedSamples has each name that the options ask for, with and without the number of a haplotype.
func (o *Options) namedSamples() map[string]bool {
	named := map[string]bool{}
	for _, name := range o.names() {
		named[name], named[sampleOf(name)] = true, true
	}
	if o.Outgroup != "" && len(named) > 0 {
		named[o.Outgroup], named[sampleOf(o.Outgroup)] = true, true
	}
	return named
}

func sampleOf(haplotype string) string {
	if stem, found := strings.CutSuffix(haplotype, ":0"); found {
		return stem
	}
	return strings.TrimSuffix(haplotype, ":1")
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == textio.Stdin || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func (r *request) samplesIn(path string) ([]string, error) {
	file, err := r.openVCF(path, textio.DataOptions{OneOfMany: true})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return vcf.ReadSamples(file.Cursor)
}

func (r *request) openVCF(path string, opts textio.DataOptions) (*textio.DataFile, error) {
	file, err := textio.OpenData(r.ctx, path, opts)
	if err != nil {
		return nil, err
	}
	format, err := recognise(file.Cursor, r.Format)
	if err == nil && !isVCF(format.name) {
		err = fmt.Errorf("this is %s", format.name)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: samples in separate files, or with their own masks, need VCF or BCF: %w", path, err)
	}
	return file, nil
}

// readJoint reads the files as one source, and fills in the input of each.
func (r *request) readJoint(sources []*source) (*source, error) {
	files := make([]*vcf.File, len(sources))
	opts := textio.DataOptions{Hashed: !r.SkipHashes, OneOfMany: len(files) > maxOpenFiles}
	for i, source := range sources {
		path := source.input.Path
		files[i] = &vcf.File{Path: path, Pipe: isPipe(path), Open: func() (*textio.DataFile, error) { return r.openVCF(path, opts) }}
	}
	reader, err := vcf.Join(files, r.vcfOptions())
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	joint := r.newSource(files[0].Path)
	if len(files) > 1 {
		joint.input.Path += fmt.Sprintf(" and %d more file(s)", len(files)-1)
	}
	if err := cmp.Or(r.checkMaskOwners(reader), joint.chooseFromVCF(reader)); err != nil {
		return nil, fmt.Errorf("%s: %w", joint.input.Path, err)
	}
	if err := joint.scanVCF(reader); err != nil {
		return nil, err
	}
	var unused []string
	for i, file := range files {
		sources[i].input.Format, sources[i].input.SHA256 = joint.input.Format, file.SHA256
		for _, warning := range file.Warnings {
			sources[i].warnf("%s", warning)
		}
		if file.Unused {
			unused = append(unused, file.Path)
		}
	}
	joint.warnings = append(joint.warnings, mergeWarnings(sources)...)
	if unused != nil {
		joint.warnings = append(joint.warnings, fmt.Sprintf("no chosen sample is in %s: left out", listFiles(unused)))
	}
	return joint, nil
}

// checkMaskOwners refuses a mask whose sample is misspelt.
func (r *request) checkMaskOwners(reader *vcf.Reader) error {
	if r.PopulationsFromTable {
		return nil
	}
	owners := maps.Clone(r.SampleMasks)
	for _, sample := range reader.Samples {
		delete(owners, sample)
	}
	if len(owners) == 0 {
		return nil
	}
	return fmt.Errorf("--include gives a mask to %s, but the samples are %s", textio.List(slices.Sorted(maps.Keys(owners))), textio.List(reader.Samples))
}
