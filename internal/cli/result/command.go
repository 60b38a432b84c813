package result

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// commandLine writes a command for a POSIX shell that runs a verb on a run's data, with the settings of its input,
// model and units. It is empty if some file cannot be read again, or some text cannot be shown.
func commandLine(verb string, run *config.Run) string {
	if slices.ContainsFunc(slices.Concat(run.DataFiles(), inputPaths(run.MaskFiles())), isStream) {
		return ""
	}
	words := []string{"coalswarm", verb}
	for _, word := range flagsOf(run) {
		words = append(words, shellQuoted(word))
	}
	line := strings.Join(append(words, fileWords(run.Data)...), " ")
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return ""
	}
	return line
}

// isStream reports whether a path names what can be read only once.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == textio.Stdin || strings.HasPrefix(path, "/dev/") || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// flagsOf gives the flags that differ from their defaults. Most follow from the JSON, whose keys are named after them.
func flagsOf(run *config.Run) (words []string) {
	flag := func(key string) string { return "--" + strings.ReplaceAll(key, "_", "-") }
	add := func(key, value string) { words = append(words, flag(key), value) }
	settings, defaults := fieldsOf(run), fieldsOf(config.Default())
	// A range is given by the flag of its centre.
	for _, name := range []string{"mu", "generation_time"} {
		if ends, isRange := settings[name+"_range"].([]any); isRange {
			settings[name] = fmt.Sprint(ends[0], ":", ends[1])
			delete(settings, name+"_range")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if fmt.Sprint(settings[name]) == fmt.Sprint(defaults[name]) || name == "pop" || name == "sample_masks" {
			continue
		}
		switch value := settings[name].(type) {
		case bool:
			words = append(words, strings.TrimSuffix(fmt.Sprint(flag(name), "=", value), "=true"))
		case []any:
			for _, item := range value {
				add(name, fmt.Sprint(item))
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				add(name, fmt.Sprint(key, "=", value[key]))
			}
		default:
			add(name, fmt.Sprint(value))
		}
	}
	if table := run.TablePath(); table != "" && !isStream(table) {
		add("pop-table", table)
		for _, population := range run.Populations {
			if run.ChoosesFromTable() {
				add("pop", population.Name)
			}
		}
	} else {
		for _, population := range run.Populations {
			add("pop", population.Name+"="+strings.Join(population.Members, ","))
		}
	}
	for _, sample := range slices.Sorted(maps.Keys(run.SampleMasks)) {
		for _, path := range asPatterns(run.SampleMasks[sample]) {
			add("include", sample+"="+path)
		}
	}
	for _, files := range run.PairFiles {
		for _, path := range asPatterns(files.Paths) {
			add("pair-files", fmt.Sprintf("%d%d=%s", files.Populations[0]+1, files.Populations[1]+1, path))
		}
	}
	return words
}

// asPatterns replaces paths with a glob, if one matches just them.
func asPatterns(paths []string) []string {
	if before, after, found := commonPattern(paths); found {
		return []string{before + "*" + after}
	}
	return paths
}

// fieldsOf keeps numbers as they are written.
func fieldsOf(run *config.Run) (fields map[string]any) {
	text, _ := json.Marshal(run) // result.json holds the same
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	_ = decoder.Decode(&fields)
	return fields
}

// fileWords names the data, by a pattern if one matches just them.
func fileWords(paths []string) (words []string) {
	if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		words = append(words, "--")
	}
	if before, after, found := commonPattern(paths); found {
		return append(words, shellQuoted(before)+"*"+strings.TrimPrefix(shellQuoted(after), "''"))
	}
	for _, path := range paths {
		words = append(words, shellQuoted(path))
	}
	return words
}

// commonPattern finds what stands before and after the * of a glob that matches some paths and no others.
func commonPattern(paths []string) (before, after string, found bool) {
	const least = 3
	if len(paths) < least {
		return "", "", false
	}
	before, after = paths[0], paths[0]
	for _, path := range paths {
		for !strings.HasPrefix(path, before) {
			before = before[:len(before)-1]
		}
		for !strings.HasSuffix(path, after) {
			after = after[1:]
		}
	}
	before, after = strings.ToValidUTF8(before, ""), strings.ToValidUTF8(after, "")
	matches, _ := filepath.Glob(before + "*" + after)
	found = slices.Equal(matches, slices.Sorted(slices.Values(paths))) && !strings.ContainsAny(before+after, `*?[\`)
	return before, after, found && before != ""
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

func shellQuoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
