package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func workedExamples(t *testing.T) string {
	return readFile(t, filepath.Join(testenv.Root(), "docs", "examples.md"))
}

// With --help a verb reads its flags, refuses those that it does not know, and opens no data.
func TestTheWorkedExamplesParse(t *testing.T) {
	const helpOnly = "```sh\ncoalswarm() { command coalswarm \"$@\" --help; }\n"
	blocks := regexp.MustCompile("(?s)```sh\n(.*?```)").FindAllStringSubmatch(workedExamples(t), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no commands")
	}
	for _, block := range blocks {
		runPage(t, helpOnly+block[1])
	}
}

func TestTheSimulatedWorkedExample(t *testing.T) {
	_, page, _ := strings.Cut(workedExamples(t), "\n## Unphased scaffolds\n")
	page, _, found := strings.Cut(page, "\n### The test\n") // which takes a minute
	if !found {
		t.Fatal("the page's headings have changed")
	}
	dir := runPage(t, strings.ReplaceAll(page, "\n...\n", "\n```\n```text\n"))
	r := readResult(t, filepath.Join(dir, "flow"))
	for name, truth := range map[string]float64{"isolation_period": 0.0001, "split_time": 0.001, "coal_rate": 1000, "migration_rate": 500} {
		if p := r.Parameters[name]; !(p.Low < truth && truth < p.High) {
			t.Errorf("the page says that the interval of %s holds %v, but it is %v to %v", name, truth, p.Low, p.High)
		}
	}
}
