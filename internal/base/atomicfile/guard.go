package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Guard keeps a command from replacing what it must not. The zero value lets it replace nothing.
type Guard struct {
	// Inputs are never replaced, under any name or link. "-" is standard input.
	Inputs []string
	// Overwrite allows any other regular file to be replaced.
	Overwrite bool
}

// Check refuses a path that the command may not write.
func (g Guard) Check(path string) error {
	if err := g.CheckOwn(path); err != nil {
		return err
	}
	if err := checkRegular(path); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil && !g.Overwrite {
		return fmt.Errorf("%s exists; write somewhere else, or add --overwrite to replace it", path)
	}
	return nil
}

// CheckOwn is Check for a file that a run derives, and so may write again.
func (g Guard) CheckOwn(path string) error {
	output, absent := os.Stat(path)
	for i := 0; absent == nil && i < len(g.Inputs); i++ {
		if input, err := stat(g.Inputs[i]); err == nil && os.SameFile(input, output) {
			return fmt.Errorf("writing %s would replace the input %s; write somewhere else, or move the input", path, g.Inputs[i])
		}
	}
	return nil
}

func stat(path string) (fs.FileInfo, error) {
	if path == textio.Stdin {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

// Write is the package's Write, for a path that passes Check both before and after the work.
func (g Guard) Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if err := g.Check(path); err != nil {
		return err
	}
	return Write(path, mode, func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return g.Check(path)
	})
}
