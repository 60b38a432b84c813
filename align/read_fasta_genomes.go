package align

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

var fastaSuffix = regexp.MustCompile(`(?i)(\.(fa|fas|fasta|fna|fsa|txt))?(\.(gz|bgz|zst|xz|bz2|lz4))?$`)

// genomeName is a file's name without its folder and suffixes.
func genomeName(path string) string { return fastaSuffix.ReplaceAllString(filepath.Base(path), "") }

// fileNamed finds the path that a haplotype's name stands for, or gives -1.
func fileNamed(name string, paths []string) int {
	return slices.IndexFunc(paths, func(path string) bool { return name == path || name == filepath.Base(path) || name == genomeName(path) })
}

func namesFiles(names, paths []string) bool {
	return len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return fileNamed(name, paths) < 0 })
}

func closeGenomes(files []*source) {
	for _, file := range files {
		if file.genome != nil {
			file.genome.Close()
		}
	}
}

// compareGenomes turns FASTA files that each hold one genome, with a record
// per contig, into one source. It returns other files as they are.
func (r *request) compareGenomes(files []*source) ([]*source, error) {
	isGenome := func(file *source) bool { return file.genome != nil }
	first := slices.IndexFunc(files, isGenome)
	if first < 0 {
		return files, nil
	}
	asked := r.namesFiles || r.Format == formatGenomes
	alone := len(files) == 1 || len(r.PairFiles) > 0 || slices.ContainsFunc(files, func(file *source) bool { return !isGenome(file) })
	switch {
	case asked && alone:
		return nil, errors.New("with a FASTA file per genome, give two or more, and no other data")
	case !asked && (alone || r.Format != "" || len(r.names()) > 0):
		return nil, fmt.Errorf("%s: %w", files[first].input.Path, files[first].notAlignment)
	}
	joint := r.newSource(files[0].input.Path)
	if err := joint.choose(genomeCatalogue(files)); err != nil {
		return nil, err
	}
	genomes := make([]*source, len(joint.chosen))
	for i, h := range joint.chosen {
		genomes[i] = files[h.index]
	}
	return []*source{joint}, joint.compareContigs(genomes)
}

func genomeCatalogue(files []*source) catalogue {
	var paths, names []string
	for _, file := range files {
		paths, names = append(paths, file.input.Path), append(names, genomeName(file.input.Path))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		names = paths
	}
	offer := namedHaplotypes(names, "genomes")
	byName := offer.find
	offer.find = func(name string) ([]haplotype, error) {
		if i := fileNamed(name, paths); i >= 0 && (name == paths[i] || fileNamed(name, paths[i+1:]) < 0) {
			name = names[i]
		}
		return byName(name)
	}
	return offer
}

// compareContigs matches records by name, except in files of one record each.
func (s *source) compareContigs(genomes []*source) error {
	rows, shared := newFASTARows(s), 0
	single := !slices.ContainsFunc(genomes, func(file *source) bool { return len(file.genome.Records) > 1 })
	for owner, file := range genomes {
		for _, record := range file.genome.Records {
			for i, other := range genomes {
				rows.files[i], rows.records[i] = other.genome, other.genome.Record(record.Name)
				if single {
					rows.records[i] = other.genome.Records[0]
				}
			}
			switch lacking := slices.Index(rows.records, nil); {
			case lacking >= 0:
				s.contigs = append(s.contigs, record.Name)
				s.leftOut = append(s.leftOut, LeftOut{record.Name, "not in " + genomes[lacking].input.Path})
			case owner == 0:
				shared++
				if err := s.compareContig(rows, genomes); err != nil {
					return err
				}
			}
		}
	}
	if shared == 0 {
		return fmt.Errorf("the genomes share no record name: %s has %s, and %s has %s", genomes[0].input.Path, textio.List(genomes[0].genome.Names()),
			genomes[1].input.Path, textio.List(genomes[1].genome.Names()))
	}
	return nil
}

func (s *source) compareContig(rows *fastaRows, genomes []*source) error {
	first := rows.records[0]
	used, err := s.startContig(first.Name, 0)
	if err != nil || !used {
		return err
	}
	for i, record := range rows.records {
		if record.Length != first.Length {
			return fmt.Errorf("%s: %w", genomes[i].input.Path, record.Header.Errorf("unequal lengths: record %q has %d columns here and %d in %s, so the genomes are not aligned",
				record.Name, record.Length, first.Length, genomes[0].input.Path))
		}
	}
	if row, err := rows.compare(); err != nil {
		return fmt.Errorf("%s: %w", genomes[row].input.Path, err)
	}
	return nil
}
