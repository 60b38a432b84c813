package config

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// MaxAssignments is the most parameters that one flag or key may name.
const MaxAssignments = 2000

// Assignment gives a parameter some text, which may be empty.
type Assignment struct {
	Name, Text string
	// Source is the run file and line that it came from, or empty for a flag.
	Source string
}

// Number reads the text as one number.
func (a Assignment) Number() (float64, error) { return parseNumber(a.Name, a.Text) }

// Numbers reads the text as one or more numbers, parted by colons or spaces.
func (a Assignment) Numbers() (values []float64, err error) {
	for _, text := range strings.Fields(strings.ReplaceAll(a.Text, ":", " ")) {
		value, err := parseNumber(a.Name, text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s has no value", a.Name)
	}
	return values, nil
}

// Range reads the text as low:high.
func (a Assignment) Range() (low, high float64, err error) {
	ends, err := a.Numbers()
	if err != nil {
		return 0, 0, err
	}
	if len(ends) != 2 || ends[0] >= ends[1] {
		return 0, 0, fmt.Errorf("%s needs low:high with low below high, not %.40q", a.Name, a.Text)
	}
	return ends[0], ends[1], nil
}

// Blame puts the flag, or the run file's line and key, before an error.
func (a Assignment) Blame(flag string, err error) error {
	if a.Source == "" {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	return fmt.Errorf("%s: %s: %w", a.Source, flag, err)
}

// Assignments is the value of a repeatable flag of the form name=text,name=text.
type Assignments []Assignment

// Set implements pflag.Value.
func (a *Assignments) Set(text string) error { return a.add(text, "") }

// add leaves a name that a flag has set as it is.
func (a *Assignments) add(text, source string) error {
	for item := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(item, "=")
		name = yamlfile.Key(name)
		if name == "" || name[0] < 'a' || name[0] > 'z' {
			return fmt.Errorf("%q does not start with a parameter's name; write name=value, with a point for decimals", item)
		}
		switch earlier, found := a.Find(name); {
		case !found && len(*a) == MaxAssignments:
			return fmt.Errorf("more than %d parameters are named", MaxAssignments)
		case !found:
			*a = append(*a, Assignment{name, strings.TrimSpace(value), source})
		case (earlier.Source == "") == (source == ""):
			return fmt.Errorf("%s is given twice", name)
		}
	}
	return nil
}

// Find returns the assignment to a name.
func (a Assignments) Find(name string) (Assignment, bool) {
	i := slices.IndexFunc(a, func(item Assignment) bool { return strings.EqualFold(item.Name, name) })
	if i < 0 {
		return Assignment{}, false
	}
	return a[i], true
}

func (a *Assignments) String() string {
	var items []string
	for _, item := range *a {
		items = append(items, item.Name+"="+item.Text)
	}
	return strings.Join(items, ",")
}

// Type implements pflag.Value.
func (*Assignments) Type() string { return "assignments" }

// MarshalJSON writes an object from names to their text.
func (a Assignments) MarshalJSON() ([]byte, error) {
	texts := map[string]string{}
	for _, item := range a {
		texts[item.Name] = item.Text
	}
	return json.Marshal(texts)
}

// UnmarshalJSON reverses MarshalJSON.
func (a *Assignments) UnmarshalJSON(data []byte) error {
	var texts map[string]string
	err := json.Unmarshal(data, &texts)
	for name, text := range texts {
		*a = append(*a, Assignment{Name: name, Text: text})
	}
	slices.SortFunc(*a, func(x, y Assignment) int { return strings.Compare(x.Name, y.Name) })
	return err
}

// parseNumber reads a number that every verb can compute with.
func parseNumber(name, text string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(math.Abs(value) <= aml.MaxMagnitude) {
		return 0, fmt.Errorf("%s needs a number such as 0.001 or 1e-3, not %.40q", name, text)
	}
	return value, nil
}
