package searchtest

import (
	"encoding/json"
	"fmt"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// CheckSettings checks that the defaults are valid, that each setting has one
// name in JSON and YAML, and that a value out of range is refused by that name.
func CheckSettings[S interface{ Validate() error }](t *testing.T, defaults S) {
	if err := defaults.Validate(); err != nil {
		t.Fatalf("the defaults are invalid: %v", err)
	}
	var fields map[string]any
	encoded, err := json.Marshal(defaults)
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range fields {
		var badValues []string
		switch value.(type) {
		case float64:
			badValues = []string{"-2", "2000000000"}
		case string:
			badValues = []string{"nonsense"}
		}
		for _, bad := range badValues {
			settings := defaults
			if err := yaml.Unmarshal(fmt.Appendf(nil, "%s: %s", name, bad), &settings); err != nil {
				t.Fatal(err)
			}
			testenv.WantError(t, settings.Validate(), name+" must be")
		}
	}
}
