//go:build tools

package main

// The generator reads the type pass, so it needs that package's dependencies.
import _ "github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
