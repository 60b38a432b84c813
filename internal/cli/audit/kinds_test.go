package audit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
)

// Eleven pairs between the populations have 10 to 20 differences in 1,000 sites, and one within has 4 in 800.
func TestManyPairsAreSummedUpByKind(t *testing.T) {
	data := &align.Dataset{Populations: []string{"north", "south"}}
	add := func(name string, populations [2]int, same, different int64) {
		var block align.Block
		block.Append(align.Same, same)
		block.Append(align.Different, different)
		data.Tracks = append(data.Tracks, align.Track{
			Name: name, Populations: populations, Blocks: []align.Block{block},
			Contigs: []align.Contig{{End: same + different, Counts: block.Counts()}},
		})
	}
	add("n1,n2", [2]int{0, 0}, 796, 4)
	for i := range 11 {
		add(fmt.Sprint("n1,s", i), [2]int{i % 2, 1 - i%2}, int64(990-i), int64(10+i))
	}
	var text strings.Builder
	if err := New(data).Summarise(&text); err != nil {
		t.Fatal(err)
	}
	printed := strings.Join(strings.Fields(text.String()), " ")
	for _, row := range []string{
		"within north 1 800 0 0.005 0.005 (n1,n2)",
		"between north and south 11 1,000 0 0.015 0.01 (n1,s0) 0.02 (n1,s10)",
	} {
		if !strings.Contains(printed, row) || strings.Contains(printed, "n1,s5") {
			t.Errorf("the summary must have %q, and not every pair:\n%s", row, &text)
		}
	}
}
