package config

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/internal/base/homedir"
	"github.com/coalswarm/coalswarm/internal/format/ziphmm"
)

// InputFiles lists every file that the run reads. It goes by the types of the
// flags, so a new flag that names a file needs no mention here. The arguments
// and the flags are those that TakeArguments has taken.
func (r *Run) InputFiles(args []string, flags *pflag.FlagSet) []string {
	files := append(r.DataFiles(), r.table.path)
	for _, arg := range args {
		files = append(files, homedir.Expand(arg))
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		switch value := flag.Value.(type) {
		case *Path:
			if value != (*Path)(&r.Out) {
				files = append(files, string(*value))
			}
		case *paths:
			files = append(files, *value...)
		case *includes:
			for _, mask := range r.MaskFiles() {
				files = append(files, mask.Path)
			}
		case *modelChoice:
			if modelfile.IsPath(string(*value)) {
				files = append(files, string(*value))
			}
		}
	})
	if r.Listen != "" {
		files = append(files, cmp.Or(r.Join, DefaultJoinFile)+".key")
	}
	return files
}

// DataFiles lists the files that hold the genotypes.
func (r *Run) DataFiles() []string {
	named := slices.Clone(r.Data)
	for _, files := range r.PairFiles {
		named = append(named, files.Paths...)
	}
	return FilesIn(named)
}

// FilesIn replaces each ZipHMM folder among some paths with the files that are read from it.
func FilesIn(paths []string) (files []string) {
	for _, path := range paths {
		folders := ziphmm.Find(path)
		if len(folders) == 0 {
			files = append(files, path)
		}
		for _, folder := range folders {
			files = append(files, ziphmm.List(folder).Files...)
		}
	}
	return files
}
