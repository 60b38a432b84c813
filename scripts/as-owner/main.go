// Command as-owner runs a program as the owner of the working folder.
//
// A compose file cannot learn who called it, and a container under any other
// user could not write to a folder on the host, or would leave files there that
// the caller cannot remove.
package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

func main() {
	fmt.Fprintln(os.Stderr, "as-owner:", become(os.Args[1:]))
	os.Exit(1)
}

// become returns only if it fails.
func become(command []string) error {
	if len(command) == 0 {
		return errors.New("usage: as-owner PROGRAM [ARGUMENT...]")
	}
	// Unlike ".", the full path needs no permission on the folder itself.
	path, err := syscall.Getwd()
	if err != nil {
		return err
	}
	var folder syscall.Stat_t
	if err := syscall.Stat(path, &folder); err != nil {
		return err
	}
	if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(int(folder.Gid)), syscall.Setuid(int(folder.Uid))); err != nil {
		return err
	}
	return syscall.Exec(command[0], command, os.Environ())
}
