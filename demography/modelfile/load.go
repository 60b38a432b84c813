// Package modelfile loads a demographic model as the command's --model does:
// a built-in or shipped model by its name, or a model file or Demes file by its path.
//
// [Load] returns a [Template]: the model, and the starts, fixed values and bounds
// that its file gives. A Demes file fixes every parameter but recomb_rate;
// [Template.Free] releases those to be fitted. docs/models.md describes the files.
package modelfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/configs/models"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/demes"
	"github.com/coalswarm/coalswarm/internal/model/history"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// Options give what a model's file leaves open. The zero value suits any model
// that is written in substitutions per site.
type Options struct {
	// Mu is the mutation rate per site per generation. A Demes file needs it,
	// and so does a model file that writes a number with a unit.
	Mu float64
	// GenerationTime is in years. A model file needs it for times in years.
	GenerationTime float64
	// Populations names the data's populations, in order. A model that is loaded
	// by name takes these names, unless they include one of its own.
	Populations []string
	// Demes chooses the sampled demes of a Demes file. The default is Populations,
	// then those of the fit that wrote the file, then all that live at present.
	Demes []string
}

// Load returns the model with a name from [Names], or the one in a file.
func Load(nameOrPath string, opts Options) (*Template, error) {
	if IsPath(nameOrPath) {
		file, err := yamlfile.Read(nameOrPath)
		if err != nil {
			return nil, err
		}
		return opts.read(file, filepath.Base(nameOrPath))
	}
	template, err := opts.named(nameOrPath)
	if err != nil {
		return nil, err
	}
	opts.adoptNames(template.Model)
	return template, nil
}

var pathPattern = regexp.MustCompile(`[/\\]|\.\pL`)

// IsPath reports whether [Load] takes the text for a path. It looks for a folder or
// a suffix in the text alone, so that no stray file can take the place of a named model.
func IsPath(text string) bool { return pathPattern.MatchString(text) }

// Names lists what [Load] takes besides a path. K stands for a number.
func Names() []string {
	names := demography.BuiltIn()
	files, _ := fs.Glob(models.Files, "*.yaml") // only a bad pattern fails
	for _, file := range files {
		// The paper's files only spell out built-in models.
		if name := strings.TrimSuffix(file, ".yaml"); !slices.Contains(names, name) && !strings.HasPrefix(name, "epochs-") {
			names = append(names, name)
		}
	}
	return names
}

func (o Options) named(name string) (*Template, error) {
	model, err := demography.Named(name)
	if err == nil {
		return New(model), o.refuseDemes(name)
	}
	if !errors.Is(err, demography.ErrUnknownModel) {
		return nil, err
	}
	stem := strings.ReplaceAll(yamlfile.Key(name), "_", "-")
	text, err := models.Files.ReadFile(stem + ".yaml")
	if err != nil {
		advice := yamlfile.Suggest(stem, Names())
		return nil, fmt.Errorf("%w %q; %s (or give the path of a model file)", demography.ErrUnknownModel, name, advice)
	}
	file, err := yamlfile.Parse(stem, text)
	if err != nil {
		return nil, err
	}
	return o.read(file, stem)
}

func (o Options) read(file *yamlfile.File, name string) (*Template, error) {
	read := o.readHistory
	if demes.Holds(file) {
		read = o.readDemes
	}
	inFile, err := read(file)
	if err != nil {
		return nil, err
	}
	inFile.Model.Name = name
	template := &Template{Model: inFile.Model}
	for _, p := range inFile.Parameters {
		template.Parameters = append(template.Parameters, Parameter(p))
	}
	if inFile.TimesAreOrdered {
		template.dated = slices.Clone(template.Parameters)
	}
	return template, nil
}

func (o Options) readHistory(file *yamlfile.File) (*modelkit.Template, error) {
	if err := o.refuseDemes(file.Path); err != nil {
		return nil, err
	}
	return history.Read(file, scaling.Scale{Mu: o.Mu, GenerationTime: o.GenerationTime})
}

func (o Options) readDemes(file *yamlfile.File) (*modelkit.Template, error) {
	sampled := o.Demes
	if len(sampled) == 0 {
		sampled = o.Populations
	}
	template, err := demes.Read(file, sampled, o.Mu)
	if err == nil && len(sampled) == 0 && len(template.Model.Populations) > 1 {
		model := template.Model
		chosen := strings.Join(model.Populations, ", ")
		model.Notes = append(model.Notes, "the sampled demes are, in order, "+chosen+"; the option demes chooses others")
	}
	return template, err
}

func (o Options) refuseDemes(name string) error {
	if len(o.Demes) > 0 {
		return fmt.Errorf("the option demes chooses among the demes of a Demes file, and %s is not one", name)
	}
	return nil
}

func (o Options) adoptNames(model *demography.Model) {
	names := o.Populations
	own := func(name string) bool { return slices.Contains(model.Populations, name) }
	if len(names) == 0 || len(names) > len(model.Populations) || slices.ContainsFunc(names, own) {
		return
	}
	if len(model.Populations) > 1 {
		replaced := strings.Join(model.Populations[:len(names)], ", ")
		model.Notes = append(model.Notes, fmt.Sprintf("the model's %s are %s", replaced, strings.Join(names, ", ")))
	}
	model.Populations = slices.Concat(names, model.Populations[len(names):])
}
