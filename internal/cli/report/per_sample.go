package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/persample"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// OfSamples draws the overlay of the individuals' fits, and the report of each.
func OfSamples(r *persample.Result) ([]runfolder.File, error) {
	own, ownErr := r.OfEach(OfFit)
	overlay, err := render(func() page { return samplesPage(r, units{r.Settings.Scale()}, &Style{}) })
	return append(own, overlay...), errors.Join(ownErr, err)
}

// redrawSamples gives the individuals' own reports the units and the style too, but for its labels.
func redrawSamples(dir string, scale scaling.Scale, style *Style) (files []runfolder.File, err error) {
	r, err := persample.Read(dir)
	if err != nil {
		return nil, err
	}
	saved, names := units{r.Settings.Scale()}, r.Populations()
	unlabelled := *style
	unlabelled.Labels = nil
	for _, s := range r.Fitted() {
		own, err := Redraw(filepath.Join(dir, s.Folder), scale, &unlabelled)
		if err = cmp.Or(err, restate(s.Fit, scale)); err != nil {
			return nil, err
		}
		files, names = append(files, s.Place(own)...), append(names, s.Name)
		r.Settings.SetScale(s.Fit.Settings.Scale())
	}
	if err := style.checkLabels(names); err != nil {
		return nil, err
	}
	overlay, err := render(func() page { return samplesPage(r, saved, style) }, style.Formats...)
	return slices.Concat(files, overlay, []runfolder.File{r.History()}), err
}

func samplesPage(r *persample.Result, saved units, style *Style) page {
	list := table{Of: "individuals", Header: []string{"Individual", "Heterozygosity", "Fit"}}
	for _, s := range r.Samples {
		called, heterozygosity := s.Sites()
		row := []cell{{textio.Printable(style.label(s.Name)), textio.Printable(style.label(s.Population))}, {}, {Text: s.Outcome()}}
		if s.Folder != "" {
			row[1], row[2].Detail = cell{heterozygosity, "of " + called + " bases"}, s.Folder+"/"+File
		}
		list.Rows = append(list.Rows, row)
	}
	return page{
		Title: "coalswarm fit: " + r.Title(), Verdict: samplesVerdict(r),
		Sections: []section{
			{Title: "History", Figures: []figure{samplesFigure(r, style)}},
			{Title: "Individuals", Alerts: r.Failures(), Tables: []table{list}, Notes: r.Account()},
			recordSection(r.Version, r.Seed, r.Inputs, units{r.Settings.Scale()}, saved),
		},
	}
}

// samplesVerdict groups the individuals by their outcomes.
func samplesVerdict(r *persample.Result) verdict {
	v := verdict{Tone: good, Headline: "The size histories of " + count(len(r.Fitted()), "individual")}
	var outcomes []string
	names := map[string][]string{}
	for _, s := range r.Samples {
		if names[s.Outcome()] == nil {
			outcomes = append(outcomes, s.Outcome())
		}
		names[s.Outcome()] = append(names[s.Outcome()], s.Name)
		if s.Fit == nil || fitVerdict(s.Fit).Tone != good {
			v.Tone = doubtful
		}
	}
	for _, outcome := range outcomes {
		v.Text = append(v.Text, fmt.Sprintf("%d %s: %s.", len(names[outcome]), outcome, textio.List(names[outcome])))
	}
	return v
}

// samplesFigure gives each population a colour, or each individual if they are few and of one population.
func samplesFigure(r *persample.Result, style *Style) figure {
	fitted, populations := r.Fitted(), r.Populations()
	var runs []namedRun
	for _, s := range fitted {
		runs = append(runs, namedRun{s.Fit, s.Name})
	}
	c := newCurves(style, runs...)
	all := c.sizeSeries()
	few := len(all) <= chart.Colours
	for i, s := range fitted {
		switch {
		case len(populations) > 1 || len(populations) == 1 && !few:
			all[i].number, all[i].key = slices.Index(populations, s.Population), chart.Fitted(style.label(s.Population), longestName)
		case !few:
			all[i].number, all[i].key = 0, "an individual"
		}
	}
	panel := c.panelOfSizes(all)
	caption := bandsCaption
	if !few {
		panel.Marks = crowdedLines(c.time, all)
		caption = "A line for each individual, where its data inform it. The 95% bands are in history.tsv, and in each one's own report."
	}
	return style.figure("sizes", "Population sizes", caption+c.rangeCaption(), panel)
}

// crowdedLines are thin and let each other through, so that where they gather shows.
func crowdedLines(time chart.Axis, all []series) (marks []chart.Mark) {
	crowding := math.Sqrt(float64(len(all)) / chart.Colours)
	for _, s := range all {
		s.steps = slices.DeleteFunc(slices.Clone(s.steps), func(step fit.Step) bool { return !step.Informed })
		for _, mark := range s.lines(time, nil) {
			if len(mark.Points) > 0 { // the key keeps the full colour
				mark.Width, mark.Colour = vg.Length(max(1.2/crowding, 0.5)), chart.Faded(mark.Colour, max(1/crowding, 0.35))
			}
			marks = append(marks, mark)
		}
	}
	return marks
}
