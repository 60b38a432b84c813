package imcoalhmm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func save(tb testing.TB, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "run.config")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// translate spells the run file on one line.
func translate(t *testing.T, text string) (run, notes string, err error) {
	t.Helper()
	file, list, err := Translate(save(t, text))
	if err != nil {
		return "", "", err
	}
	file.Root.Style = yaml.FlowStyle
	out, err := yaml.Marshal(file.Root)
	return strings.Join(strings.Fields(strings.ReplaceAll(string(out), "'", "")), " "), strings.Join(list, "\n"), err
}

var configs = []struct{ config, run, notes string }{
	{"alignments = a:b c\n", "{data: [a, b c], optimizer: pso, model: isolation, grid: paper, genome: ideal, states: 10}", ""},
	{
		"# swarm\nalignments=a\noptimiser.particle_count = 20 # few\noptimiser.timeout = 1.5\noptimiser.max_iterations = none\n" +
			"optimiser.population_size = 7\nmodel.states = 4\nmodel.states = 6\nmodel.coal_rate.min = 500\nmodel.recomb_rate.min = 0.8\nlog_file = x.log\n",
		"{data: [a], optimizer: pso, pso: {max_iterations: 0, particle_count: 20}, time_limit: 1.5s, model: isolation, grid: paper, genome: ideal, states: 6, " +
			"bounds: {coal_rate: 500:2000}, fix: {recomb_rate: 0.8}}",
		"line 11: log_file: no log",
	},
	{
		"alignments = a\noptimiser = genetic_algorithm\noptimiser.selection = stochastic\noptimiser.initialisation = gaussian\n" +
			"optimiser.mutation.point_mutation_ratio = 0.2\nmodel = isolation_with_initial_migration\nmodel.mig_time.max = 0.01\nmodel.migration_states = 4\n",
		"{data: [a], optimizer: ga, ga: {initialisation: gaussian, initial_sigma: 0.15, mutation_rate: 0.2, selection: stochastic_universal}, " +
			"model: iim, grid: paper, genome: ideal, states: 14, bounds: {migration_period: 0:0.01}}",
		"shared equally",
	},
	{
		"alignments = a\nmodel = isolation_with_initial_migration_with_epochs\nmodel.epoch_factor = 2\nmodel.mig_rate_2.max = 90\n",
		"{data: [a], optimizer: pso, model: epochs-2-imcoalhmm, grid: paper, genome: ideal, states: 40, fix: {coal_rate_1: 1000}, bounds: {migration_rate_2: 0:90}}",
		"held at 1000",
	},
}

func TestTranslation(t *testing.T) {
	for _, c := range configs {
		for _, text := range []string{c.config, "\ufeff\r\n" + strings.ReplaceAll(c.config, "\n", " \r\n"), strings.ReplaceAll(c.config, "model", "Model")} {
			run, notes, err := translate(t, text)
			if err != nil || run != c.run || !IsConfig(save(t, text)) {
				t.Errorf("%q gives\n%s, error %v; want\n%s", text, run, err, c.run)
			}
			if text == c.config && (!strings.Contains(notes, c.notes) || c.notes == "" && notes != "") {
				t.Errorf("%q has notes %q, want %q", text, notes, c.notes)
			}
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"alignments = a\noptimiser.omga = 1":     `line 2: "optimiser.omga": unknown setting; did you mean optimiser.omega?`,
		"alignments = a\n\nmodel = im":           `line 3: model: "im" is not`,
		"alignments = a\nstates 10":              "line 2: \"states 10\" is not of the form",
		"model.coal_rate.max = 2,000":            `line 1: model.coal_rate.max: "2,000" is not a number`,
		"optimiser = simplex":                    "neither particle_swarm nor",
		"model.states = 99999999999\nmodel=none": "not a count",
	} {
		if _, _, err := translate(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives error %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"0 1 0", ">model = x\nACGT", "model: iim", "##fileformat=VCFv4.2\n"} {
		if IsConfig(save(t, text)) {
			t.Errorf("%q is taken for a config file", text)
		}
	}
}

func TestColumns(t *testing.T) {
	estimates := map[string]float64{
		"split_time": 0.001, "coal_rate": 4000, "recomb_rate": 0.4, "isolation_period": 2e-5, "migration_period": 0.003, "migration_rate": 250,
		"coal_rate_1": 1, "coal_rate_2": 2, "coal_rate_3": 3, "migration_rate_1": 4,
	}
	for _, c := range []struct {
		parameters string
		header     bool
		want       string
	}{
		{"split_time coal_rate recomb_rate", true, "split.time\ttheta\trho\tlog.likelihood\n0.001\t0.0005\t0.4\t-3145930.8\n"},
		{"isolation_period migration_period coal_rate recomb_rate migration_rate", false, "2e-05\t0.003\t0.0005\t0.4\t250\t-3145930.8\n"},
		{
			"isolation_period migration_period recomb_rate coal_rate_1 coal_rate_2 coal_rate_3 migration_rate_1", true,
			"# mle_isolation_time = 2e-05\n# mle_mig_time = 0.003\n# mle_recomb_rate = 0.4\n# mle_coal_rate_1 = 1\n# mle_coal_rate_2 = 2\n" +
				"# mle_coal_rate_3 = 3\n# mle_mig_rate_1 = 4\n# mle_log_likelihood = -3145930.8\n",
		},
	} {
		var out strings.Builder
		printer, err := NewPrinter(strings.Fields(c.parameters))
		if err == nil {
			err = printer.Print(&out, estimates, -3145930.8, c.header)
		}
		if err != nil || out.String() != c.want {
			t.Errorf("got %q and error %v, want %q", out.String(), err, c.want)
		}
	}
	if _, err := NewPrinter([]string{"coal_rate_1", "coal_rate_2", "recomb_rate"}); err == nil {
		t.Error("a size history has IMCoalHMM's columns")
	}
}

func FuzzTranslate(f *testing.F) {
	for _, c := range configs {
		f.Add(c.config)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, _, err := Translate(save(t, text))
		if err != nil {
			return
		}
		if _, err := file.Entries(file.Root); err != nil {
			t.Errorf("the run file is malformed: %v", err)
		}
	})
}
