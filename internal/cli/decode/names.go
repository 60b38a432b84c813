package decode

import (
	"fmt"
	"regexp"
	"strings"
)

var notInStem = regexp.MustCompile(`[^A-Za-z0-9]+`)

// fileStems gives each pair a file name that is safe in any shell, and its own on any file system.
func fileStems(pairs []*pair) (stems []string) {
	const longest = 100
	taken := map[string]bool{}
	for _, p := range pairs {
		base := p.noun() + "_" + notInStem.ReplaceAllString(p.name, "_")
		base = strings.TrimRight(strings.Replace(base[:min(len(base), longest)], "__", "_", 1), "_")
		stem := base
		for number := 2; taken[strings.ToLower(stem)]; number++ {
			stem = fmt.Sprintf("%s-%d", base, number)
		}
		taken[strings.ToLower(stem)], stems = true, append(stems, stem)
	}
	return stems
}
