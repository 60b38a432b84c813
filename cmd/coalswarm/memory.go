package main

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory. It counts as live, so that
// small runs do not collect after every few models.
var ballast []byte

// tuneCollector keeps the heap near what is live, rather than at twice that.
// The data hold no pointers, so collecting more often costs little.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 40<<20)
		debug.SetGCPercent(35)
	}
}
