// Package report draws the result of a run as one HTML page, which needs no
// script and no network, and as figures.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// File is the name of the page in a run's folder.
const File = "report.html"

//go:embed page.html
var layout string

// page is a report, whatever verb made the result.
type page struct {
	Title    string
	Verdict  verdict
	Sections []section
}

type verdict struct {
	Tone     tone
	Headline string
	Text     []string
}

// tone is a class of the style sheet.
type tone string

const (
	good     tone = "good"
	doubtful tone = "doubtful"
	bad      tone = "bad"
)

// section shows its fields in this order.
type section struct {
	Title   string
	Alerts  []string
	Text    []string
	Tables  []table
	Notes   []string
	Figures []figure
	// unshown figures are saved, but the page has their panels in another.
	unshown []figure
}

type table struct {
	// Of names the rows, in the plural.
	Of     string
	Header []string
	Rows   [][]cell
}

// cell has its Detail in small print, on a second line.
type cell struct{ Text, Detail string }

// Folded reports whether the table is so long that it starts closed.
func (t table) Folded() bool { return len(t.Rows) > 30 }

// render draws a page and lists its files, with the figures in some formats besides SVG.
func render(build func() page, formats ...string) (files []runfolder.File, err error) {
	// Plot reports what it cannot draw by a panic, which must not cost a run its result.
	defer func() {
		if cause := recover(); cause != nil {
			files, err = nil, fmt.Errorf("the report cannot be drawn: %v", cause)
		}
	}()
	p := build()
	var html bytes.Buffer
	if err := template.Must(template.New(File).Parse(layout)).Execute(&html, p); err != nil {
		return nil, err
	}
	for _, s := range p.Sections {
		for _, f := range slices.Concat(s.Figures, s.unshown) {
			drawn, err := f.files(formats)
			if err != nil {
				return nil, err
			}
			files = append(files, drawn...)
		}
	}
	return append(files, runfolder.File{Name: File, Content: html.Bytes()}), nil
}

func count(number int, noun string) string { return english.Plural(number, noun, "") }
