package align

import (
	"fmt"
	"strings"
)

// pair asks a reader for one track. The haplotypes are named as the format
// names them; if both are empty, the file must hold exactly one pair.
type pair struct {
	haplotypes  [2]string
	populations [2]int
}

func parsePair(text string) (pair, error) {
	p := pair{populations: [2]int{0, 1}}
	if text == "" {
		return p, nil
	}
	first, second, _ := strings.Cut(text, ",")
	first, second = strings.TrimSpace(first), strings.TrimSpace(second)
	if first == "" || second == "" || strings.Contains(second, ",") {
		return p, fmt.Errorf("--pair %q must name two haplotypes, as A,B", text)
	}
	if first == second {
		return p, fmt.Errorf("--pair %q names the same haplotype twice", text)
	}
	p.haplotypes = [2]string{first, second}
	return p, nil
}

func (p pair) named() bool { return p.haplotypes[0] != "" }

// listNames joins names for a message, leaving out the end of a long list.
func listNames(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
