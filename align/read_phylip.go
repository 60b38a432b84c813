package align

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/phylip"
)

// readPHYLIP reads each data set of a file as a chain. Their taxa may come in any order.
func readPHYLIP(file *source) error {
	comparer, sets := newRowComparer(file), 0
	return phylip.Scan(file.text, func(set *phylip.Alignment) error {
		name := file.chainName()
		sets++
		if sets > 1 {
			name = numberedChain(name, sets)
		} else if err := file.choose(namedHaplotypes(set.Names, "taxa")); err != nil {
			return err
		}
		rows := make([][]byte, len(file.chosen))
		for i, h := range file.chosen {
			taxon := slices.Index(set.Names, h.name)
			if taxon < 0 {
				return fmt.Errorf("data set %d has no taxon %q", sets, h.name)
			}
			rows[i] = set.Rows[taxon]
		}
		if _, err := file.startContig(name, 0); err != nil {
			return err
		}
		if row, column, ok := comparer.add(rows); !ok {
			return fmt.Errorf("taxon %q %w", file.chosen[row].name, notDNA(rows[row][column], int64(column+1)))
		}
		return nil
	})
}

// numberedChain names one of the several unnamed sequences of a file, counted from 1.
func numberedChain(file string, number int) string { return fmt.Sprintf("%s#%d", file, number) }
