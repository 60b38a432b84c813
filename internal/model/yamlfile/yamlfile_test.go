package yamlfile_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

type Common struct {
	Seed uint64 `yaml:"seed"`
}

type rates struct {
	CoalRate float64 `yaml:"coal_rate"`
	Steps    int     `yaml:"steps"`
}

type settings struct {
	Common `yaml:",inline"`
	Name   string `yaml:"name"`
	Fixed  bool   `yaml:"fixed"`
	First  rates  `yaml:"first"`
	Second rates  `yaml:"second"`
}

func decode(t *testing.T, text string, into any) error {
	t.Helper()
	file, err := yamlfile.Read(testenv.WriteFile(t, "f.yaml", text))
	if err != nil {
		return err
	}
	return file.Decode(file.Root, into)
}

func TestDecodeChangesOnlyWhatIsMentioned(t *testing.T) {
	got := settings{Second: rates{Steps: 7}}
	err := decode(t, "SEED: 18446744073709551615\nname: '007'\nfixed: 'true'\nfirst: &a {Coal-Rate: '1e3'}\nsecond: *a\n", &got)
	if want := (settings{Common{1<<64 - 1}, "007", true, rates{1000, 0}, rates{1000, 7}}); err != nil || got != want {
		t.Errorf("got %+v (error: %v), want %+v", got, err, want)
	}
}

func TestNumbersAreThoseOfYAML12(t *testing.T) {
	for text, want := range map[string]int{"010": 10, "-0010": -10, "'010'": 10, "089": 89, "00": 0, "0o10": 8, "0x10": 16} {
		var got rates
		err := decode(t, "steps: "+text+"\ncoal_rate: "+text, &got)
		if err != nil || got != (rates{float64(want), want}) {
			t.Errorf("%s gives %+v (error: %v)", text, got, err)
		}
	}
}

func TestNoBreakSpacesAreSpaces(t *testing.T) {
	var got settings
	err := decode(t, strings.ReplaceAll("name: a \nfirst:\n  steps: 3 # few\n", " ", "\u00a0"), &got)
	if err != nil || got != (settings{Name: "a", First: rates{Steps: 3}}) {
		t.Errorf("got %+v (error: %v)", got, err)
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                                 ": the file holds no settings",
		"name: a\n---\nname: b\n":                     ", line 2: a second document",
		"name: a\n  seed: 1\n":                        ": yaml: line 2",
		"first:\n\tsteps: 1\n":                        ", line 2: the line is indented with a tab",
		"first:\n  steps: 1\n\n\tcoal_rate: 1\n":      ", line 4: the line is indented with a tab",
		"first: {\n\tsteps: 1}\nname: a\n  seed: 1\n": ": yaml: line 4",
		"seed: 1\nname: *.vcf\n":                      ", line 2: a pattern that starts with * needs quotes",
		"name: [*_a.vcf]\n":                           ", line 1: a pattern that starts with * needs quotes",
		"```yaml\nseed: 1\n```\n":                     ", line 1: ``` belongs to Markdown",
		"seed: 1\n# S\xfcd\n":                         ", line 2: the text is not UTF-8",
		"- name\n":                                    ", line 1: expected lines of the form key: value",
		"name: a\nNAME: b\n":                          ", line 2: name was already given on line 1",
		"first:\n  coalrate: 1\n":                     `, line 2: unknown key "coalrate"; did you mean coal_rate?`,
		"first:\n  migration: 1\n":                    `, line 2: unknown key "migration"; the choices are coal_rate, steps`,
		"first:\n  steps: 2.5\n":                      `, line 2: "2.5" is not a valid whole number`,
		"first:\n  steps: 1e30\n":                     `, line 2: "1e30" is not a valid whole number`,
		"seed: 2.5\n":                                 `, line 1: "2.5" is not a valid whole number`,
		"seed: [1, 2]\n":                              ", line 1: this list or mapping is not a valid whole number",
		"name: &a [*a]\n":                             ", line 1: this list or mapping is not a valid value",
		strings.Repeat("[", 20_000):                   ": yaml: exceeded max depth",
		strings.Repeat("# filler\n", 2<<20):           ": a YAML file may hold at most 16 MiB",
	} {
		testenv.WantError(t, decode(t, text, new(settings)), "f.yaml"+want)
	}
}

func TestTextsAreTakenAsWritten(t *testing.T) {
	for text, want := range map[string][]string{"007": {"007"}, "[&a 1.50, no, *a]": {"1.50", "no", "1.50"}, "~": nil} {
		file, err := yamlfile.Parse("f.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := file.Texts(file.Root); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %q (error: %v)", text, got, err)
		}
	}
}
