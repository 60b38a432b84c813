package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// decodedRow is a row of decode's table.
type decodedRow struct {
	contig string
	values map[string]float64
}

func readDecoded(t *testing.T, path string) (rows []decodedRow) {
	t.Helper()
	header, body, _ := strings.Cut(readFile(t, path), "\n")
	names := strings.Split(header, "\t")
	for line := range strings.Lines(body) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		row := decodedRow{cells[0], map[string]float64{}}
		for i, cell := range cells[1:] {
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil || len(cells) != len(names) {
				t.Fatalf("%s has the line %q", path, line)
			}
			row.values[names[i+1]] = value
		}
		rows = append(rows, row)
	}
	return rows
}

func TestDecodedBandsHoldTheTrueTimes(t *testing.T) {
	// IIM with isolation_period 0.001, migration_period 0.004, coal_rate 1000, recomb_rate 0.4 and migration_rate 250.
	const unit, split = 0.002, 0.005
	simulated, err := exec.Command(testenv.Program(t, "scrm"), strings.Fields(
		"2 5 -t 2000 -r 800 1000000 -l 0 -T -p 10 -seed 1 -I 2 1 1 -em 0.5 1 2 0.5 -em 0.5 2 1 0.5 -ej 2.5 2 1 -eM 2.5 0")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var times []float64
	for _, tree := range regexp.MustCompile(`\[(\d+)\]\(\d:([^,]+),`).FindAllSubmatch(simulated, -1) {
		sites, _ := strconv.Atoi(string(tree[1]))
		height, _ := strconv.ParseFloat(string(tree[2]), 64)
		for range sites {
			times = append(times, height*unit)
		}
	}
	fit := succeed(t, "fit", "--model", "iim", "--correct=false", writeFile(t, "iim.ms", string(simulated)))
	for _, window := range []string{"2kb", "100"} {
		out := t.TempDir()
		succeed(t, "decode", fit.folder(), "--window", window, "--out", out)
		var site, held, total, decoded, recent, expected, sure, wrong float64
		for _, row := range readDecoded(t, filepath.Join(out, "pair_0_1.tsv")) {
			v := row.values
			for _, time := range times[int(site):][:int(v["end"]-v["start"])] {
				count := func(holds bool) float64 { return map[bool]float64{true: 1}[holds] }
				site, total, decoded, expected = site+1, total+time, decoded+v["mean"], expected+v["p_after_split"]
				held, recent = held+count(v["low"] <= time && time <= v["high"]), recent+count(time < split)
				sure, wrong = sure+count(v["p_after_split"] >= 0.9), wrong+count(v["p_after_split"] >= 0.9 && time >= split)
			}
		}
		t.Logf("window %s: the bands hold %.4f of the sites; %.4f of those in tracts are older than the split", window, held/site, wrong/sure)
		if int(site) != len(times) || held/site < 0.9 || held/site > 0.98 || !(wrong/sure < 0.1) {
			t.Errorf("the windows cover %g of %d sites, or are not calibrated", site, len(times))
		}
		near(t, "the mean time, as a share of the true one", decoded/total, 1, 0.02)
		near(t, "the sites after the split, as a share of the true number", expected/recent, 1, 0.15)
	}
}

func TestDecodeFindsItsDataAgainAndRefusesOthers(t *testing.T) {
	const contig = "=1+<b>"
	home, elsewhere := t.TempDir(), t.TempDir()
	put := func(dir, name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	sites := func(spacing int) (text string) {
		for i, position := 1, 0; i < 300; i++ {
			gap := 1 + i*i%spacing*(1+i/30%3)
			position += gap
			text += fmt.Sprintf("%s\t%d\t%d\tAC\n", contig, position, gap)
		}
		return text
	}
	files := map[string]string{"within.txt": sites(401), "between.txt": sites(199), "mask.bed": contig + "\t2000\t5000\n"}
	for name, text := range files {
		put(home, name, text)
		put(elsewhere, name, text)
	}
	startIn(t, home, "fit", "--model", "isolation", "--correct=false", "--fix", "recomb_rate=0.4", "--mu", "1e-8", "--generation-time", "20",
		"--pair-files", "12=between.txt", "--pair-files", "11=within.txt", "--exclude", "mask.bed", "--out", "run").wait().expect(t, 0)
	folder := filepath.Join(home, "run")
	succeed(t, "decode", folder)
	table := filepath.Join(folder, "decode", "pair_11.tsv")
	rows := readDecoded(t, table)
	if second := rows[1].values; rows[1].contig != "%3D1+%3Cb%3E" || second["start"] != 4000 || second["called"] != 1000 {
		t.Errorf("the window after the mask is %v", rows[1])
	}
	near(t, "years for each substitution", rows[0].values["mean_years"]/rows[0].values["mean"]/2e9, 1, 1e-4)
	run(t, "decode", folder, "--out", filepath.Dir(table)).expect(t, 1, "pairs.tsv exists", "--overwrite")
	run(t, "decode", folder, "--region", contig+":2001-4000").expect(t, 1, "no window", "has a called site")
	slower := t.TempDir()
	succeed(t, "decode", folder, "--generation-time", "40", "--out", slower)
	near(t, "years with the fit's --mu and twice its generation time",
		readDecoded(t, filepath.Join(slower, "pair_11.tsv"))[0].values["mean_years"], 2*rows[0].values["mean_years"], 1e-4)

	for name := range files {
		os.Remove(filepath.Join(home, name))
	}
	within, between, mask := filepath.Join(elsewhere, "within.txt"), filepath.Join(elsewhere, "between.txt"), filepath.Join(elsewhere, "mask.bed")
	run(t, "decode", folder).expect(t, 1, "between.txt", "if the data have moved")
	run(t, "decode", folder, within).expect(t, 1, "the fit read 2")
	run(t, "decode", folder, within, between).expect(t, 1, "mask.bed", "--exclude")
	run(t, "decode", folder, within, between, "--exclude", put(home, "other.bed", contig+"\t0\t9\n")).expect(t, 1, "has a mask changed?")
	run(t, "decode", folder, put(home, "within.txt", sites(397)), between, "--exclude", mask).expect(t, 1, "SHA-256")
	run(t, "decode", folder, within, between, "--exclude", mask, "--pair", "22").expect(t, 1, `no pair "22"`)
	succeed(t, "decode", folder, within, between, "--exclude", mask, "--threads", "1")
	// The failures left no folder, so this one is the second.
	if readFile(t, filepath.Join(folder, "decode-2", "pair_11.tsv")) != readFile(t, table) {
		t.Error("moved files give another table")
	}
}

func TestDecodeRefusesWhatIsNoFit(t *testing.T) {
	run(t, "decode").expect(t, 2, "name the folder")
	run(t, "decode", "run", "--window", "0").expect(t, 2, "--window")
	run(t, "decode", "run", "--split-time", "50000").expect(t, 2, "substitutions per site")
	run(t, "decode", t.TempDir()).expect(t, 1, "there is no", "result.json")
	for text, phrase := range map[string]string{
		`{"format": 2}`: "version 2", `{"format": 1, "verb": "aml"}`: `of "aml"`, `{"format": 1}`: "damaged", `{"format": 1, "par`: "damaged",
	} {
		run(t, "decode", filepath.Dir(writeFile(t, "result.json", text))).expect(t, 1, "result.json", phrase)
	}
}
