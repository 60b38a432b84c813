// Command papers repeats the experiments of the two papers that coalswarm is
// built on, through the command line. It draws them as SVG files and prints the
// tables of docs/validation.md.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

const usage = `Usage, from the root of a clone:

  go run ./scripts/papers cheng-mailund|talk quick|full [FLAGS...]

FLAGS, such as --nats URL, go to every fit. Results go to a folder under results/,
and fits that are already there are not repeated. COALSWARM names a binary to use
in place of a fresh build.`

var papers = map[string]map[string]func(*runner){
	"cheng-mailund": {"quick": quickChengMailund.run, "full": fullChengMailund.run},
	"talk":          {"quick": quickTalk.run, "full": fullTalk.run},
}

func main() {
	args := os.Args[1:]
	if len(args) < 2 || papers[args[0]][args[1]] == nil {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	script.Main("papers", func() error {
		r := &runner{folder: filepath.Join("results", args[0]+"-"+args[1]), flags: args[2:]}
		script.Require(os.MkdirAll(r.folder, 0o777))
		r.binary = script.Binary(os.Getenv("COALSWARM"), r.path("coalswarm"))
		papers[args[0]][args[1]](r)
		fmt.Fprintf(os.Stderr, "The figures are in %s. coalswarm took %.0f s of CPU here.\n", r.folder, r.cpu.Seconds())
		return nil
	})
}
