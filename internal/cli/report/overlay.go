package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Overlay draws the curves of the fits in some folders on the same axes, and
// lists them in one table. Where the scale has a 0, each run's own value holds.
func Overlay(dirs []string, scale scaling.Scale, style *Style) ([]runfolder.File, error) {
	runs, err := readRuns(dirs, scale)
	if err != nil {
		return nil, err
	}
	var names []string
	history := result.NewTable(append([]string{"run"}, result.HistoryColumns...)...)
	for _, run := range runs {
		names = append(append(names, run.name), populationNames(run.Result)...)
		run.AddHistory(history, result.PlainText(run.name))
	}
	if err := style.checkLabels(slices.Compact(slices.Sorted(slices.Values(names)))); err != nil {
		return nil, err
	}
	drawn, err := render(func() page { return overlayPage(runs, style) }, style.Formats...)
	return append(drawn, history.File(result.HistoryFile)), err
}

func readRuns(dirs []string, scale scaling.Scale) (runs []namedRun, err error) {
	for i, name := range runNames(dirs) {
		if slices.ContainsFunc(runs, func(run namedRun) bool { return run.name == name }) {
			return nil, fmt.Errorf("%s is named twice", dirs[i])
		}
		r, err := result.Read(dirs[i])
		if err != nil {
			return nil, err
		}
		if err := restate(r, scale); err != nil {
			return nil, fmt.Errorf("%s: %w", dirs[i], err)
		}
		runs = append(runs, namedRun{r, name})
		if first, own := runs[0].Settings.Scale(), r.Settings.Scale(); first.TimeUnit() != own.TimeUnit() {
			return nil, fmt.Errorf("%s is in %s, but %s in %s: give --mu and --generation-time for all the runs",
				dirs[0], result.TimeAgo(first), dirs[i], result.TimeAgo(own))
		}
	}
	return runs, nil
}

// runNames calls runs by their folders' names, or if two of those are alike by their paths.
func runNames(dirs []string) []string {
	var names, paths []string
	for _, dir := range dirs {
		paths = append(paths, filepath.Clean(dir))
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		names = append(names, filepath.Base(dir))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return paths
	}
	return names
}

// overlayPage has the tone of the worst run.
func overlayPage(runs []namedRun, style *Style) page {
	tones := []tone{good, doubtful, bad}
	v := verdict{Tone: good, Headline: "The histories of " + count(len(runs), "fit")}
	list := table{Of: "runs", Header: []string{"Run", "Model, data", "Units", "Verdict"}}
	for _, run := range runs {
		name, own := textio.Printable(style.label(run.name)), fitVerdict(run.Result)
		v.Tone = tones[max(slices.Index(tones, v.Tone), slices.Index(tones, own.Tone))]
		if own.Tone != good {
			v.Text = append(v.Text, name+": "+own.Headline+".")
		}
		list.Rows = append(list.Rows, []cell{
			{Text: name}, {textio.Printable(run.Model), run.DescribeData()}, unitsCell(run.Settings.Scale()),
			{own.Headline, strings.Join(run.Headlines(), " ")},
		})
	}
	history := section{Title: "History"}
	newCurves(style, runs...).addFigures(&history)
	return page{Title: "coalswarm report", Verdict: v, Sections: []section{history, {Title: "Runs", Tables: []table{list}}}}
}

func unitsCell(scale scaling.Scale) cell {
	if scale.Mu == 0 {
		return cell{Text: "none"}
	}
	words := cell{Text: "mu = " + result.WithRange(scale.Mu, scale.MuRange)}
	if scale.GenerationTime != 0 {
		words.Detail = result.WithRange(scale.GenerationTime, scale.GenerationTimeRange) + " years per generation"
	}
	return words
}
