package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// probe frames a report, which runs no script of its own, at each width and describes what it sees.
const probe = `<!DOCTYPE html>
<iframe src="report.html" width="320"></iframe><iframe src="report.html" width="1200"></iframe>
<script>
onload = () => {
	const views = [...document.querySelectorAll("iframe")].map(frame => {
		const page = frame.contentDocument, root = page.documentElement, all = [...page.querySelectorAll("*")];
		page.querySelectorAll("details").forEach(details => details.open = true);
		const cut = text => {
			const inner = text.getBoundingClientRect(), outer = text.closest("svg").getBoundingClientRect();
			return inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
		};
		const active = element => element.matches("script, img, iframe, object, a, [src], [href]:not([href='data:,'])") ||
			element.getAttributeNames().some(name => name.startsWith("on"));
		return {
			width: frame.width,
			overflow: root.scrollWidth - root.clientWidth,
			figures: page.querySelectorAll("figure svg").length,
			faults: [
				...all.filter(active).map(element => "active element " + element.outerHTML),
				...frame.contentWindow.performance.getEntriesByType("resource").map(entry => "request for " + entry.name),
				...[...page.querySelectorAll("svg text")].filter(cut).map(text => "cut label " + text.textContent),
			],
			text: page.body.textContent,
		};
	});
	document.body.innerHTML = "<pre></pre>";
	document.querySelector("pre").textContent = JSON.stringify(views);
};
</script>`

// requireSoundPage opens a run's report in Chromium, and looks for some phrases in its text.
func requireSoundPage(t *testing.T, chromium, dir string, figures int, phrases ...string) {
	t.Helper()
	page := filepath.Join(dir, "probe.html")
	if err := os.WriteFile(page, []byte(probe), 0o666); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	// Chromium's sandbox does not start as root, and the browser itself must stay off the network.
	dom, err := exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files", "--user-data-dir="+t.TempDir(), "--dump-dom", "file://"+page).Output()
	found := regexp.MustCompile(`(?s)<pre>(\[.*)</pre>`).FindSubmatch(dom)
	if err != nil || found == nil {
		t.Fatalf("%v\n%s", err, dom)
	}
	var views []struct {
		Width, Text       string
		Overflow, Figures int
		Faults            []string
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &views); err != nil || len(views) != 2 {
		t.Fatal(err, views)
	}
	for _, view := range views {
		if view.Overflow > 0 || view.Figures != figures || len(view.Faults) > 0 {
			t.Errorf("at %s pixels: %d too wide, %d figures of %d, faults %q", view.Width, view.Overflow, view.Figures, figures, view.Faults)
		}
		requirePhrases(t, "the page", view.Text, phrases...)
	}
}

func TestReportOfAMLInABrowser(t *testing.T) {
	o := succeed(t, "aml", filepath.Join(testenv.Root(), "configs", "aml", "theta.yaml"), "--bootstrap", "40")
	before := filesIn(t, o.folder())
	if err := os.Remove(filepath.Join(o.folder(), "report.html")); err != nil {
		t.Fatal(err)
	}
	if succeed(t, "report", o.folder()); !maps.Equal(before, filesIn(t, o.folder())) {
		t.Error("report does not draw what aml drew")
	}
	requireSoundPage(t, testenv.Program(t, "chromium"), o.folder(), 1, "theta: 6.", "40 refits", "Model check")
}

func TestReportOfHostileNamesInABrowser(t *testing.T) {
	chromium := testenv.Program(t, "chromium")
	first, second, contig := "</text><script>alert(1)</script>", "@SUM(1+1)", "<img src=x onerror=alert(1)>"
	samples := []string{"<b>bold</b>", "-1+1", strings.Repeat("long", 50), "+cmd|'x'!A1"}
	simulated := filepath.Join(t.TempDir(), "simulated.fa")
	succeed(t, "simulate", "--model", "isolation", "--set", exampleTruth, "--length", "200kb", "--haplotypes", "2,2", "-o", simulated)
	var fasta strings.Builder
	for i, record := range strings.Split(readFile(t, simulated), ">")[1:] {
		_, bases, _ := strings.Cut(record, "\n")
		fmt.Fprintf(&fasta, ">%s\n%s", samples[i], bases)
	}
	o := succeed(t, "fit", "--model", "isolation", "--mu", "1e-8", "--generation-time", "29", "--profile", "coal_rate",
		"--pop", first+"="+samples[0]+","+samples[1], "--pop", second+"="+samples[2]+","+samples[3],
		writeFile(t, contig+".fa", fasta.String()))

	for name, text := range filesIn(t, o.folder()) {
		if formula := regexp.MustCompile(`(?m)(^|\t)([=+@"]|-\D).*`).FindString(text); formula != "" && strings.HasSuffix(name, ".tsv") {
			t.Errorf("%s has the cell %q", name, formula)
		}
		if tag := regexp.MustCompile(`<(script|img|b>bold)`).FindString(text); tag != "" && strings.HasSuffix(name, ".svg") {
			t.Errorf("%s has the tag %s", name, tag)
		}
	}
	const figures = 2 + 2 + 3*2 // the history, the search, and the checks of three kinds of pair
	requireSoundPage(t, chromium, o.folder(), figures, append(samples, first, second, contig)...)
}
