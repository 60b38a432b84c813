package config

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
	"github.com/coalswarm/coalswarm/internal/model/modelfile"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// modelChoice is the value of --model: a name, or a path that a run file gives relative to itself.
type modelChoice string

func (m *modelChoice) Set(text string) error { return m.add(text, "") }

func (m *modelChoice) add(text, dir string) error {
	if text = strings.TrimSpace(text); isModelPath(text) && isModelPath(relativeTo(dir, text)) {
		text = relativeTo(dir, text) // but ./name keeps its dot
	}
	*m = modelChoice(text)
	return nil
}

func (m *modelChoice) String() string { return string(*m) }
func (*modelChoice) Type() string     { return "string" }

// isModelPath looks for a folder or a suffix in the text alone, so that no stray
// file can take the place of a named model.
var isModelPath = regexp.MustCompile(`[/\\]|\.\pL`).MatchString

// LoadSimulatedModel is LoadModel for a simulator, which unlike the HMM can do with a recomb_rate of 0.
func (r *Run) LoadSimulatedModel() (*demography.Model, []Parameter, error) {
	run := *r
	run.Set, run.Fix = slices.Clone(r.Set), slices.Clone(r.Fix)
	for _, items := range []Assignments{run.Set, run.Fix} {
		for i, item := range items {
			if value, err := parseNumber(item.Name, item.Text); err == nil && value == 0 && item.Name == "recomb_rate" {
				items[i].Text = fmt.Sprint(demography.MinRate)
			}
		}
	}
	return run.LoadModel()
}

// findModel returns the model that --model names, before other flags are applied.
func (r *Run) findModel() (*modelkit.Template, error) {
	if isModelPath(r.Model) {
		file, err := yamlfile.Read(r.Model)
		if err != nil {
			return nil, err
		}
		return r.readModel(file, filepath.Base(r.Model))
	}
	template, err := r.namedModel()
	if err == nil {
		r.adoptNames(template.Model)
	}
	return template, err
}

func (r *Run) namedModel() (*modelkit.Template, error) {
	model, err := demography.Named(r.Model)
	if err == nil {
		template := &modelkit.Template{Model: model}
		for _, p := range model.Parameters {
			template.Parameters = append(template.Parameters, modelkit.Parameter{Parameter: p})
		}
		return template, r.refuseDemesFlag()
	} else if !errors.Is(err, demography.ErrUnknownModel) {
		return nil, err
	}
	var name keyword
	_ = name.Set(r.Model) // it cannot fail
	text, err := models.Files.ReadFile(string(name) + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("%w %q; %s (or give the path of a model file)", demography.ErrUnknownModel, r.Model, yamlfile.Suggest(string(name), ModelNames()))
	}
	file, err := yamlfile.Parse(string(name), text)
	if err != nil {
		return nil, err
	}
	return r.readModel(file, string(name))
}

// ModelNames lists what --model takes besides a path.
func ModelNames() []string {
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

func (r *Run) readModel(file *yamlfile.File, name string) (template *modelkit.Template, err error) {
	if demes.Holds(file) {
		template, err = r.readDemes(file)
	} else if err = r.refuseDemesFlag(); err == nil {
		template, err = modelfile.Read(file, r.Scale())
	}
	if err != nil {
		return nil, err
	}
	template.Model.Name = name
	return template, nil
}

func (r *Run) readDemes(file *yamlfile.File) (*modelkit.Template, error) {
	sampled := r.Demes
	if len(sampled) == 0 {
		sampled = r.populationNames()
	}
	template, err := demes.Read(file, sampled, r.Mu)
	if err == nil && len(sampled) == 0 && len(template.Model.Populations) > 1 {
		model := template.Model
		model.Notes = append(model.Notes, "the sampled demes are, in order, "+strings.Join(model.Populations, ", ")+"; --demes chooses others")
	}
	return template, err
}

func (r *Run) refuseDemesFlag() error {
	if len(r.Demes) > 0 {
		return fmt.Errorf("--demes chooses among the demes of a Demes file, and %s is not one", r.Model)
	}
	return nil
}

func (r *Run) populationNames() (names []string) {
	for _, population := range r.Populations {
		names = append(names, population.Name)
	}
	return names
}

// adoptNames lets --pop name a ready-made model's populations, in order,
// unless it uses the model's own names.
func (r *Run) adoptNames(model *demography.Model) {
	names := r.populationNames()
	own := func(name string) bool { return slices.Contains(model.Populations, name) }
	if len(names) == 0 || len(names) > len(model.Populations) || slices.ContainsFunc(names, own) {
		return
	}
	if len(model.Populations) > 1 {
		model.Notes = append(model.Notes, fmt.Sprintf("the model's %s are %s", strings.Join(model.Populations[:len(names)], ", "), strings.Join(names, ", ")))
	}
	model.Populations = slices.Concat(names, model.Populations[len(names):])
}
