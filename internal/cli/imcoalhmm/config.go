// Package imcoalhmm lets IMCoalHMM's users keep their files and scripts: it
// turns a config file of heuristic-optimiser.py into a run file, and prints
// estimates as IMCoalHMM's scripts do.
package imcoalhmm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const maxSettings = 10_000

var (
	settingPattern  = regexp.MustCompile(`^(?i)(alignments|log_file|log_to_stdout|optimi[sz]er|model)(\.\S+)?\s*=`)
	trailingComment = regexp.MustCompile(`\s+#.*`)
)

// IsConfig reports whether a file's first line, after comments, is one of heuristic-optimiser.py's settings.
func IsConfig(path string) (is bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == textio.Stdin {
		return false
	}
	// A file that cannot be read is left for the reader of data to report.
	_ = textio.ReadFile(context.Background(), path, func(c *textio.Cursor) error {
		ahead, err := c.Peek(1)
		for line := range bytes.Lines(ahead) {
			line = textio.Trim(line)
			if len(line) > 0 && line[0] != '#' {
				is = settingPattern.Match(line)
				break
			}
		}
		return err
	})
	return is
}

// setting is one line of a config file. Its value is empty for "none".
type setting struct {
	key, value string
	line       int
}

// readSettings keeps the last value of a repeated key, as IMCoalHMM does.
func readSettings(path string) (map[string]setting, error) {
	settings := map[string]setting{}
	return settings, textio.ReadFile(context.Background(), path, func(c *textio.Cursor) error {
		return c.EachLine(func(line []byte) error {
			if line[0] == '#' {
				return nil
			}
			key, value, found := strings.Cut(string(line), "=")
			key = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "optimizer", "optimiser")
			value = strings.Trim(trailingComment.ReplaceAllString(value, ""), " \t\"'")
			if strings.EqualFold(value, "none") {
				value = ""
			}
			switch {
			case !found:
				return fmt.Errorf("%s is not of the form key = value", textio.Excerpt(line))
			case len(settings) == maxSettings:
				return fmt.Errorf("more than %d settings", maxSettings)
			}
			settings[key] = setting{key, value, int(c.LastLine)}
			return nil
		})
	})
}
