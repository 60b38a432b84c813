package align

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// mergeWarnings gives a warning that applies to many files once. Their details may differ, as do the names of
// contigs, so it words the first in full and names the other files. Packed data keep their warnings as mere text,
// so warnings are of one kind if they end in the same advice.
func mergeWarnings(files []*source) []string {
	var merged []string
	places := map[string]int{} // by advice
	others := map[int][]string{}
	for _, file := range files {
		for _, warning := range file.warnings {
			advice := warning[max(strings.LastIndex(warning, ": "), strings.LastIndex(warning, "; "), 0):]
			place, known := places[advice]
			if !known {
				places[advice] = len(merged)
				merged = append(merged, warning)
			} else if warning != merged[place] {
				others[place] = append(others[place], filepath.Base(file.input.Path))
			}
		}
	}
	for place, names := range others {
		merged[place] += ". Likewise in " + listFiles(slices.Compact(names))
	}
	return merged
}

func listFiles(names []string) string {
	const most = 3
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more files", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
