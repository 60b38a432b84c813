package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// runPage gives each shell block of a page to bash, in one new folder. A text
// block after it must be part of its output, apart from spacing and numbers.
func runPage(t *testing.T, page string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	numbers := regexp.MustCompile(`\b\d[\d.,]*(e[-+]\d+)?\b`)
	shape := func(text string) string {
		return strings.Join(strings.Fields(numbers.ReplaceAllString(text, "N")), " ")
	}
	var output []byte
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if block[1] == "text" {
			if !strings.Contains(shape(string(output)), shape(block[2])) {
				t.Errorf("the page shows\n%s\nbut the command printed\n%s", block[2], output)
			}
			continue
		}
		command := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", block[2])
		command.Dir = dir
		command.Env = append(os.Environ(), "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
		var err error
		if output, err = command.CombinedOutput(); err != nil {
			t.Fatalf("%s%v\n%s", block[2], err, output)
		}
	}
	return dir
}

func TestTutorial(t *testing.T) {
	dir := runPage(t, readFile(t, filepath.Join(testenv.Root(), "docs", "tutorial.md")))
	r := readResult(t, filepath.Join(dir, "split"))
	near(t, "the split in years", r.Parameters["split_time"].Scaled["years"], 980_000, 0.02)
	for name, truth := range map[string]float64{"split_time": 0.0005, "coal_rate": 2000, "recomb_rate": 0.8} {
		if p := r.Parameters[name]; !(p.Low < truth && truth < p.High) {
			t.Errorf("the page says that the interval of %s holds %v, but it is %v to %v", name, truth, p.Low, p.High)
		}
	}
}
