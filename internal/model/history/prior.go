package history

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

const priorForms = "write prior: [low, high], [uniform, low, high], [log-normal, low, high] or [exponential, mean]"

// prior reads a family, which may be left out, and then its numbers, which may carry units.
func (r *reader) prior(p demography.Parameter, node *yaml.Node) *demography.Prior {
	items := r.priorItems(node)
	if !r.Require(node.Kind != yaml.MappingNode && len(items) > 0, node, priorForms) {
		return nil
	}
	family := demography.LogUniform
	if name := r.Text(items[0]); !numberAndUnit.MatchString(name) {
		named, found := modelkit.PriorFamily(name)
		r.Require(found, node, "unknown prior %.40q; %s", name, priorForms)
		family, items = named, items[1:]
	}
	var numbers []float64
	isSize := false
	for _, item := range items {
		if parts := numberAndUnit.FindStringSubmatch(r.Text(item)); parts != nil {
			isSize = isSize || p.Kind == demography.CoalRate && parts[2] != ""
			// A uniform prior may start at 0, even where the parameter cannot be 0.
			if value, err := strconv.ParseFloat(parts[1], 64); err == nil && value == 0 {
				numbers = append(numbers, 0)
				continue
			}
		}
		numbers = append(numbers, r.quantity(item, p))
	}
	if isSize {
		r.Require(family == demography.LogUniform || family == demography.LogNormal, node,
			"%s is the inverse of a size, so a prior in individuals must be log-uniform or log-normal, not %s", p.Name, family)
		slices.Sort(numbers) // sizes in rising order are rates in falling order
	}
	if r.Err != nil {
		return nil
	}
	prior, err := modelkit.NewPrior(p, family, numbers, unitAdvice)
	r.Check(node, err)
	return prior
}

// priorItems takes a list, or one text with colons as --prior has it.
func (r *reader) priorItems(node *yaml.Node) (items []*yaml.Node) {
	if node.Kind != yaml.ScalarNode {
		return yamlfile.Items(node)
	}
	for text := range strings.SplitSeq(r.Text(node), ":") {
		item := *node
		item.Value = strings.TrimSpace(text)
		items = append(items, &item)
	}
	return items
}
