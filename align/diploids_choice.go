package align

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	errNoDiploid = errors.New("it is not known to hold a diploid: give a VCF, multihetsep, psmcfa or packed file, " +
		"or --format consensus for a diploid's FASTA")
	errNoneWanted = errors.New("it holds none of the named individuals")
)

// diploidChoice is whom LoadDiploids is asked for.
type diploidChoice struct {
	// populations is empty for everyone.
	populations []Population
	// byPath is nil unless their members are files. It gives the population of each.
	byPath     map[string]string
	hasOneFile bool
}

var diploidSuffix = regexp.MustCompile(`(?i)(\.(psmcfa|multihetsep|csw|fq|fastq))?$`)

func diploidName(path string) string { return diploidSuffix.ReplaceAllString(genomeName(path), "") }

func (c *diploidChoice) findFiles(paths []string) {
	c.hasOneFile = len(paths) == 1
	byPath := map[string]string{}
	for _, population := range c.populations {
		for _, name := range population.Members {
			i := slices.IndexFunc(paths, func(path string) bool {
				return name == path || name == filepath.Base(path) || name == diploidName(path)
			})
			if i < 0 {
				return
			}
			byPath[paths[i]] = population.Name
		}
	}
	if len(byPath) > 0 {
		c.byPath = byPath
	}
}

// heldDiploids is what one file has of those that are wanted.
type heldDiploids struct {
	// owners says whose each track is.
	owners []Diploid
	// haploids names the haplotypes that were passed over, and lacks has an error for each name that the file does not know.
	haploids []string
	lacks    map[string]error
}

// diploidDesign has a pair for each diploid that is wanted of a file, and notes who they are.
func (s *source) diploidDesign(offer catalogue) (d design, err error) {
	populations := s.eachDiploid.populations
	named := len(populations) > 0 && s.eachDiploid.byPath == nil
	switch ofOne := slices.Contains([]string{formatPSMCFA, formatConsensus, formatFASTQ}, s.input.Format); {
	case ofOne && named:
		return d, errors.New("it holds one diploid and no name: the members of --pop must all be names of the files")
	case ofOne:
		s.held.owners = []Diploid{{}}
		return s.onePair(offer)
	case !named:
		populations = []Population{{Members: offer.everyone}}
	}
	for _, population := range populations {
		found, err := s.findHeld(offer, population.Members)
		if err != nil {
			return d, err
		}
		whole, single := s.groupByOwner(found)
		if len(single) > 0 && named {
			return d, fmt.Errorf("haplotype %q is not one of a whole diploid, and each individual is to be fitted by itself", single[0])
		}
		s.held.haploids = single
		for _, both := range whole {
			who := Diploid{Name: cmp.Or(both[0].individual, both[0].name+","+both[1].name), Population: population.Name}
			who.Pair = who.Name
			if slices.ContainsFunc(s.held.owners, func(earlier Diploid) bool { return earlier.Name == who.Name }) {
				return d, fmt.Errorf("%q is listed twice among the populations", who.Name)
			}
			s.held.owners, d.pairs = append(s.held.owners, who), append(d.pairs, s.lonePair(both).pairs...)
		}
	}
	switch {
	case len(d.pairs) > 0:
		return d, nil
	case named:
		return d, errNoneWanted
	}
	return d, errNoDiploid
}

// findHeld passes over the names that the file lacks, since another file may have them.
func (s *source) findHeld(offer catalogue, names []string) (all []haplotype, err error) {
	for _, name := range names {
		found, err := offer.find(name)
		if err != nil && s.eachDiploid.hasOneFile && !s.PopulationsFromTable {
			return nil, err
		} else if err != nil {
			if s.held.lacks == nil {
				s.held.lacks = map[string]error{}
			}
			s.held.lacks[name] = fmt.Errorf("%s: %w", s.input.Path, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

// absent lists the names that no file has, with the first file's error for the first.
func (c *diploidChoice) absent(files []*source) (names []string, cause error) {
	for _, population := range c.populations {
		for _, name := range population.Members {
			if !slices.ContainsFunc(files, func(file *source) bool { return file.held.lacks[name] == nil }) {
				names, cause = append(names, name), cmp.Or(cause, files[0].held.lacks[name])
			}
		}
	}
	return names, cause
}

// groupByOwner pairs off the haplotypes of each diploid, and names the rest.
func (s *source) groupByOwner(haplotypes []haplotype) (whole [][]haplotype, single []string) {
	var owners []string
	owned := map[string][]haplotype{}
	for _, h := range haplotypes {
		owner := h.individual
		if column, err := strconv.Atoi(h.name); owner == "" && err == nil && (h.mate != "" || s.packedColumns) {
			owner = strconv.Itoa(column / 2)
		} else if owner == "" {
			owner = "only " + h.name
		}
		if owned[owner] == nil {
			owners = append(owners, owner)
		}
		if !slices.Contains(owned[owner], h) {
			owned[owner] = append(owned[owner], h)
		}
	}
	for _, owner := range owners {
		if own := owned[owner]; len(own) == 2 {
			whole = append(whole, own)
		} else {
			single = append(single, own[0].name)
		}
	}
	return whole, single
}

// nameAfterFiles settles whether files of one unnamed diploid each are so many individuals, or the
// chromosomes of one. Individuals share contigs. It returns the files that are wanted.
func (c *diploidChoice) nameAfterFiles(files []*source) ([]*source, error) {
	isNamed := func(file *source) bool { return len(file.held.owners) > 1 || file.tracks[0].track.Individuals[0] != "" }
	if c.byPath != nil {
		files = slices.DeleteFunc(slices.Clone(files), func(file *source) bool {
			_, wanted := c.byPath[file.input.Path]
			return !wanted
		})
		for _, file := range files {
			for i := range file.held.owners {
				file.held.owners[i].Population = c.byPath[file.input.Path]
			}
		}
	}
	unnamed := slices.DeleteFunc(slices.Clone(files), isNamed)
	sharing, names := 0, map[string]bool{}
	for _, file := range unnamed {
		if slices.ContainsFunc(file.contigs, func(contig string) bool { return unnamed[0].seen[strings.ToLower(contig)] }) {
			sharing++
		}
		names[diploidName(file.input.Path)] = true
	}
	hasColumns := !slices.ContainsFunc(unnamed, func(file *source) bool { return file.held.owners[0].Name == "" })
	switch {
	case c.byPath != nil:
	case hasColumns && sharing <= 1:
		return files, nil
	case sharing < len(unnamed) && len(unnamed) > 1:
		return nil, errors.New("the files name no individuals, and do not all share a contig, so they may be the chromosomes of one: " +
			"give one file for each individual, and if these are such, name them with --pop")
	}
	for _, file := range unnamed {
		file.held.owners[0].Name = diploidName(file.input.Path)
		if len(names) < len(unnamed) {
			file.held.owners[0].Name = file.input.Path
		}
	}
	return files, nil
}
