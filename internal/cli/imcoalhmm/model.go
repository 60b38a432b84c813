package imcoalhmm

import (
	"fmt"
	"strconv"
	"strings"
)

// maxEpochFactor is the last for which configs/models has a file.
const maxEpochFactor = 4

// parameters gives each of IMCoalHMM's its name here, and IMCoalHMM's default upper bound.
var parameters = map[string]struct{ name, max string }{
	"split_time":     {"split_time", "0.004"},
	"isolation_time": {"isolation_period", "0.002"},
	"mig_time":       {"migration_period", "0.016"},
	"coal_rate":      {"coal_rate", "2000"},
	"recomb_rate":    {"recomb_rate", "0.8"},
	"mig_rate":       {"migration_rate", "500"},
}

// epochParameters lists those of the epochs model, in IMCoalHMM's names and order.
func epochParameters(factor int) []string {
	names := []string{"isolation_time", "mig_time", "recomb_rate"}
	for i := range 2*factor + 1 {
		names = append(names, fmt.Sprintf("coal_rate_%d", i+1))
	}
	for i := range factor {
		names = append(names, fmt.Sprintf("mig_rate_%d", i+1))
	}
	return names
}

// rename gives a parameter's name here, keeping any number, and its default upper bound.
func rename(theirs string) (name, defaultMax string) {
	stem := strings.TrimRight(theirs, "_0123456789")
	return parameters[stem].name + theirs[len(stem):], parameters[stem].max
}

func (t *translator) model() {
	choice := t.get("model", "isolation")
	var model string
	var names []string
	states := t.count("model.states", "10")
	switch choice.value {
	case "isolation":
		model, names = "isolation", []string{"split_time", "coal_rate", "recomb_rate"}
	case "isolation_with_initial_migration":
		model = "iim"
		names = []string{"isolation_time", "mig_time", "coal_rate", "recomb_rate", "mig_rate"}
		states = t.migrationStates()
	case "isolation_with_initial_migration_with_epochs":
		factor := t.count("model.epoch_factor", "1")
		model = fmt.Sprintf("epochs-%d-imcoalhmm", factor)
		if factor == 1 {
			model = "epochs:1"
		} else if factor > maxEpochFactor {
			t.failf(t.get("model.epoch_factor", ""), "at most %d is translated: use a run file with model epochs:%d", maxEpochFactor, factor)
			return
		}
		names, states = epochParameters(factor), factor*t.migrationStates()
	default:
		t.failf(choice, "%q is not isolation, isolation_with_initial_migration, or that with _with_epochs", choice.value)
	}
	t.put("model", scalar(model, choice.line))
	t.put("grid", scalar("paper", choice.line))
	t.put("genome", scalar("ideal", choice.line))
	t.put("states", scalar(strconv.Itoa(states), choice.line))
	for _, name := range names {
		t.bound(name)
	}
}

func (t *translator) count(key, fallback string) int {
	s := t.get(key, fallback)
	n, err := strconv.ParseInt(s.value, 10, 16)
	if err != nil || n < 1 {
		t.failf(s, "%q is not a count from 1 upwards", s.value)
	}
	return max(int(n), 1)
}

func (t *translator) migrationStates() int {
	migration, ancestral := t.count("model.migration_states", "10"), t.count("model.ancestral_states", "10")
	if migration != ancestral {
		t.notef(t.get("model.migration_states", ""), "these and the ancestral states are shared equally between the two periods")
	}
	return migration + ancestral
}

// bound leaves a parameter without either bound to the limits that follow from
// the data: IMCoalHMM's defaults suit great apes, and exclude humans.
func (t *translator) bound(theirs string) {
	name, defaultMax := rename(theirs)
	low, high := t.get("model."+theirs+".min", "0"), t.get("model."+theirs+".max", defaultMax)
	line := max(low.line, high.line)
	switch lowest, highest := t.number(low), t.number(high); {
	case lowest == highest:
		t.put("fix."+name, scalar(low.value, line))
	case name == "coal_rate_1":
		middle := fmt.Sprint((lowest + highest) / 2)
		t.put("fix."+name, scalar(middle, line))
		t.notef(setting{key: "model." + theirs, line: line}, "held at %s, as a pair from two isolated populations cannot inform it", middle)
	case line > 0:
		t.put("bounds."+name, scalar(low.value+":"+high.value, line))
	}
}
