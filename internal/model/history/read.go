// Package history reads coalswarm's own model format, which docs/models.md
// describes: populations, parameters, and a history from the present backwards.
package history

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// Limits on a file, far above real use.
const (
	maxParameters = 5000
	maxNames      = 100
	maxSteps      = 3 * demography.MaxEpochs
)

type reader struct {
	modelkit.Reader
	scale      scaling.Scale
	parameters []*parameter
	byName     map[string]int
	timeline   *modelkit.Timeline
	// living lists the populations that exist at the time reached.
	living    []string
	coalRates map[string]modelkit.Number
	sizes     sizes
	// reached is the last constant given as until.
	reached float64
}

// Read turns a model file into a model, which the caller names. Only numbers
// that are written with a unit need the scale.
func Read(file *yamlfile.File, scale scaling.Scale) (*modelkit.Template, error) {
	r := &reader{Reader: modelkit.Reader{File: file}, scale: scale, byName: map[string]int{}, coalRates: map[string]modelkit.Number{}}
	r.sizes = newSizes()
	top := r.Record(file.Root, "description", "populations", "unsampled", "parameters", "derived", "recomb_rate", "smooth", "history")
	sampled := r.addPopulations(top["populations"], demography.MaxPopulations)
	r.Require(len(sampled) > 0, file.Root, "a model needs its sampled populations, as in populations: [A, B]")
	r.addPopulations(top["unsampled"], maxNames)
	r.declare(top["parameters"])
	recombRate := r.recombRate(top["recomb_rate"])
	r.timeline = modelkit.NewTimeline(sampled)
	last := r.history(top["history"])
	parameters := r.settle()
	derived := r.derive(top["derived"])
	neighbours := r.neighbours(top["smooth"])
	if r.Err != nil {
		return nil, r.Err
	}
	template, err := r.timeline.Template(parameters, recombRate)
	if !r.Check(last, err) {
		return nil, r.Err
	}
	template.Model.Derived = derived
	template.Model.Neighbours = neighbours
	return template, nil
}

var populationName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

func (r *reader) addPopulations(list *yaml.Node, limit int) (names []string) {
	for _, node := range r.Items(list, limit) {
		name := r.Text(node)
		const longestName = 100
		r.Require(len(name) <= longestName && populationName.MatchString(name), node, "%q is not a population's name; use letters, digits and _, and list several as [A, B]", name)
		r.Require(r.findLiving(name) < 0, node, "there is already a population %s", name)
		names, r.living = append(names, name), append(r.living, name)
	}
	return names
}

func (r *reader) findLiving(name string) int {
	return slices.IndexFunc(r.living, func(living string) bool { return strings.EqualFold(living, name) })
}

// population gives the declared spelling of a living population's name.
func (r *reader) population(name string, node *yaml.Node) string {
	i := r.findLiving(name)
	if i < 0 {
		r.Require(false, node, "there is no population %q at this time; %s", name, yamlfile.Suggest(name, r.living))
		return name
	}
	return r.living[i]
}

// recombRate is a parameter of that name unless the file says otherwise.
func (r *reader) recombRate(node *yaml.Node) modelkit.Number {
	if node == nil {
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: "recomb_rate", Line: r.File.Root.Line}
		if _, declared := r.byName[node.Value]; !declared {
			r.addParameter(node, nil)
		}
	}
	return r.number(node, demography.RecombRate)
}
