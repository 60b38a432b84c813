module github.com/coalswarm/coalswarm/internal/coalhmm/hmm/_gen

go 1.26.0

require (
	github.com/coalswarm/coalswarm v0.0.0
	github.com/mmcloughlin/avo v0.6.0
)

require (
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

replace github.com/coalswarm/coalswarm => ../../../..
