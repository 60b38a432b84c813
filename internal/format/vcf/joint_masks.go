package vcf

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const ownMaskAdvice = "give each sample's callable regions with --include SAMPLE=BED"

// checkMasks refuses a file of variants whose sample has no mask. It would match the reference wherever it was not called.
func (s *jointScanner) checkMasks() error {
	if s.Kind != VariantsOnly || s.opts.AllCallable {
		return nil
	}
	var lacking []string
	for _, who := range s.people {
		if !s.masks.HasOwnMask(who.name) {
			lacking = append(lacking, who.name)
		}
	}
	switch {
	case lacking == nil:
		return nil
	case len(s.masks.Include) == 0:
		return fmt.Errorf("the VCFs list only variants, and no mask says where %s could be called: %s, "+
			"or --all-callable if every site was callable", textio.List(lacking), ownMaskAdvice)
	case s.trusts(doubt.Masks):
		return nil
	case len(lacking) < len(s.people):
		return doubt.Masks.Errorf("other samples have a mask of their own, but none says where %s could be called: %s",
			textio.List(lacking), ownMaskAdvice)
	}
	return s.checkSharedMasks()
}

// checkSharedMasks takes the masks of plain --include, among which each group of files should have one.
func (s *jointScanner) checkSharedMasks() error {
	const remedy = "add the mask that is missing, or " + ownMaskAdvice
	if len(s.groups) == 1 {
		return nil
	}
	if unnamed := s.groupsWithoutNamesake(); len(unnamed) > 0 && len(unnamed) < len(s.groups) {
		return doubt.Masks.Errorf("masks are named after other samples, but none after %s: %s", textio.List(unnamed), remedy)
	}
	groupsOn := map[string]int{} // by first contig
	for _, group := range s.groups {
		for _, l := range group.lanes {
			groupsOn[l.firstContig]++
		}
	}
	shared := false
	for _, file := range s.files {
		contig := file.firstContig
		files := groupsOn[contig]
		delete(groupsOn, contig)
		if files < 2 || s.masks.LeftOut(contig) != "" {
			continue
		}
		masks := countMasks(s.masks.Include, contig)
		if masks > 1 && masks < files {
			return doubt.Masks.Errorf("%d files of variants have records on %s, but --include has only %d masks for it: %s",
				files, textio.Printable(contig), masks, remedy)
		}
		shared = shared || masks == 1
	}
	if shared {
		s.Warnings = append(s.Warnings, "one mask serves samples in separate files, so each must be callable throughout it; "+
			"otherwise "+ownMaskAdvice)
	}
	return nil
}

func countMasks(masks []*region.Set, contig string) (count int) {
	for _, mask := range masks {
		count += bit(mask.SpeaksFor(contig))
	}
	return count
}

// groupsWithoutNamesake names the first sample of each group that no mask's file name mentions.
func (s *jointScanner) groupsWithoutNamesake() (unnamed []string) {
	var names strings.Builder
	for _, mask := range s.masks.Include {
		names.WriteString(asWords(filepath.Base(mask.Source)) + "/")
	}
	isNamed := func(sample string) bool {
		// A sample named by a number would be found in the masks of chromosomes.
		return strings.ContainsFunc(sample, unicode.IsLetter) && strings.Contains(names.String(), asWords(sample))
	}
	for _, group := range s.groups {
		if !slices.ContainsFunc(group.samples, isNamed) {
			unnamed = append(unnamed, group.samples[0])
		}
	}
	return unnamed
}

// asWords puts spaces around the runs of letters and digits in a name, so that s1 is not found in s12.
func asWords(name string) string {
	parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(name), parts), " ") + " "
}
