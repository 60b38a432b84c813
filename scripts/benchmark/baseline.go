package main

import (
	"fmt"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// addBaselineTargets lists the limits on whole jobs, most of them beside an earlier build.
func (b *bench) addBaselineTargets(add func(name, target string, measure func() figure)) {
	for _, j := range b.realJobs() {
		least := 5
		if strings.Contains(j.flags, "size-history") {
			least = 4
		}
		// The baseline knows only an ideal genome, so one timing serves both rows.
		var before *usage
		speedUp := func(flags ...string) figure {
			if before == nil {
				before = new(b.fit(b.baseline(), j))
			}
			return timesAsFast(b.fit(b.verb, j, flags...), *before)
		}
		add(j.name+"-ideal", fmt.Sprintf("at least %d times the baseline's speed", least), func() figure { return speedUp(strings.Fields(ideal)...) })
		add(j.name, "at least the baseline's speed", func() figure { return speedUp() })
	}
	add("aml-loci", "at least 10 times the baseline's speed", func() figure {
		before := b.amlOnLoci(b.baseline(), "--bootstrap", "0")
		return timesAsFast(b.amlOnLoci(b.verb, "--bootstrap", "0"), before)
	})
	add("rad", "under 3 s", func() figure {
		u := b.fit(b.verb, b.radJob())
		return figure{u.cpu, u.String()}
	})
	add("scaffolds", "at most 120 MB", b.scaffoldsPeak)
}

func (b *bench) baseline() route {
	if b.baselineBinary == "" {
		script.Require(fmt.Errorf("%w: this needs -baseline", errSkipped))
	}
	return func(arguments ...string) usage { return b.verbOf(b.baselineBinary, arguments) }
}

func timesAsFast(now, before usage) figure {
	return figure{before.cpu / now.cpu, fmt.Sprintf("%v against %v", now, before)}
}

// scaffoldsPeak is the most memory that any verb takes.
func (b *bench) scaffoldsPeak() (f figure) {
	for _, s := range []step{
		{"inspect", b.inspect}, {"prepare", b.prepare}, {"loglik", b.loglik(b.verb, pointCount)},
		{"fit", b.saving(b.verb, "fit")}, {"decode", b.decode(b.verb)},
	} {
		peak := s.do(scaffolds).peakMB
		f.value, f.detail = max(f.value, peak), fmt.Sprintf("%s %s %.0f", f.detail, s.name, peak)
	}
	return f
}
