package align_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/align"
)

func ExampleLoad() {
	data, err := align.Load(context.Background(), []string{"testdata/three.fa"},
		align.Options{Pair: "human,chimp", BlockSize: 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %+v\n", data.Tracks[0].Name, data.Counts())
	for _, block := range data.Blocks() {
		fmt.Printf("from column %d: %+v\n", block.Start, block.Counts())
	}
	// Output:
	// human,chimp: {Same:14 Different:2 Missing:3}
	// from column 0: {Same:8 Different:1 Missing:0}
	// from column 10: {Same:6 Different:1 Missing:3}
}
