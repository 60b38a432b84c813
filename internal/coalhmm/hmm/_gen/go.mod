module github.com/coalswarm/coalswarm/internal/coalhmm/hmm/_gen

go 1.26.0
