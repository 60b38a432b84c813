package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^```.*?^```")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingText = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, page string) string {
	return fencedCode.ReplaceAllString(readFile(t, page), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	for _, heading := range headingText.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksInTheDocsResolve(t *testing.T) {
	t.Chdir(testenv.Root())
	manual := testenv.Must(filepath.Glob("docs/*.md"))
	for _, page := range append(testenv.Must(filepath.Glob("*.md")), manual...) {
		for _, link := range linkTarget.FindAllStringSubmatch(prose(t, page), -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, link[1], err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", page, link[1], target)
			}
		}
	}
	for _, page := range manual {
		if !strings.Contains(prose(t, "README.md"), "]("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}

func TestTheGoPageShowsTheProgramThatIsTested(t *testing.T) {
	t.Chdir(testenv.Root())
	if program := "e2e/testdata/outside/estimate/main.go"; !strings.Contains(readFile(t, "docs/go.md"), readFile(t, program)) {
		t.Errorf("docs/go.md must show %s as it is", program)
	}
}

func TestTheMethodPageListsEveryThreshold(t *testing.T) {
	t.Chdir(testenv.Root())
	names := func(path, pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(readFile(t, path), -1) {
			found = append(found, match[1])
		}
		return found
	}
	defined := names("fit/thresholds.go", `Threshold\{"(\w+)"`)
	listed := names("docs/method.md", "`(\\w+)` \\| (?:statistical|budget) ")
	if len(defined) == 0 || !slices.Equal(defined, listed) {
		t.Errorf("the thresholds are %v, but docs/method.md lists %v", defined, listed)
	}
}
