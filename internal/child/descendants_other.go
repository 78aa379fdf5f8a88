//go:build unix && !linux

package child

import (
	"os"
	"syscall"
)

func thisExecutable() (string, error) { return os.Executable() }

// adoptDescendants cannot do so here, where a process that leaves the program's group is out of reach.
func adoptDescendants() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killAdopted() {}
