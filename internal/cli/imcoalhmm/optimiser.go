package imcoalhmm

import (
	"maps"
	"slices"
	"strconv"
)

// The keys of each optimiser, and theirs in a run file. The defaults are the same.
var (
	swarmKeys = map[string]string{
		"optimiser.particle_count":       "pso.particle_count",
		"optimiser.max_iterations":       "pso.max_iterations",
		"optimiser.omega":                "pso.omega",
		"optimiser.phi_particle":         "pso.phi_particle",
		"optimiser.phi_swarm":            "pso.phi_swarm",
		"optimiser.max_initial_velocity": "pso.max_initial_velocity",
	}
	geneticKeys = map[string]string{
		"optimiser.population_size":               "ga.population_size",
		"optimiser.max_generations":               "ga.max_iterations",
		"optimiser.elite_count":                   "ga.elite_count",
		"optimiser.initialisation":                "ga.initialisation",
		"optimiser.initialisation.sigma":          "ga.initial_sigma",
		"optimiser.selection":                     "ga.selection",
		"optimiser.selection.selection_ratio":     "ga.selection_ratio",
		"optimiser.selection.tournament_ratio":    "ga.tournament_ratio",
		"optimiser.crossover":                     "ga.crossover",
		"optimiser.mutation":                      "ga.mutation",
		"optimiser.mutation.point_mutation_ratio": "ga.mutation_rate",
		"optimiser.mutation.mu":                   "ga.mutation_mean",
		"optimiser.mutation.sigma":                "ga.mutation_sigma",
	}
	// centredKeys have no counterpart but for their default, one half.
	centredKeys = []string{"optimiser.initialisation.mu", "optimiser.initialisation.initial_value", "optimiser.crossover.first_parent_ratio"}
)

func (t *translator) optimiser() {
	var keys map[string]string
	switch choice := t.get("optimiser", "particle_swarm"); choice.value {
	case "particle_swarm":
		t.put("optimizer", scalar("pso", choice.line))
		keys = swarmKeys
	case "genetic_algorithm":
		t.put("optimizer", scalar("ga", choice.line))
		t.respellGenetic()
		keys = geneticKeys
	default:
		t.failf(choice, "%q is neither particle_swarm nor genetic_algorithm", choice.value)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		s := t.get(key, "")
		if s.line > 0 && s.value == "" && (key == "optimiser.max_iterations" || key == "optimiser.max_generations") {
			s.value = "0" // none: no limit
		}
		if s.value != "" {
			t.put(keys[key], scalar(s.value, s.line))
		}
	}
	if s := t.get("optimiser.timeout", ""); s.value != "" {
		t.put("time_limit", scalar(strconv.FormatFloat(t.number(s), 'f', -1, 64)+"s", s.line))
	}
}

// respellGenetic rewrites the settings whose values differ in a run file.
func (t *translator) respellGenetic() {
	set := func(s setting, value string) {
		s.value = value
		t.settings[s.key] = s
	}
	if s := t.get("optimiser.selection", ""); s.value == "stochastic" {
		set(s, "stochastic_universal")
	}
	switch s, sigma := t.get("optimiser.initialisation", ""), t.get("optimiser.initialisation.sigma", "0.15"); s.value {
	case "fixed":
		set(s, "gaussian")
		set(sigma, "1e-6")
	case "gaussian":
		set(sigma, sigma.value)
	}
	for _, key := range centredKeys {
		if s := t.get(key, "0.5"); t.number(s) != 0.5 {
			t.notef(s, "0.5 is used instead")
		}
	}
}
