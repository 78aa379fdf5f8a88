package child

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// thisExecutable still works after the file has been rebuilt or removed.
func thisExecutable() (string, error) { return "/proc/self/exe", nil }

// adoptDescendants makes the keeper the parent of every descendant that loses its own, so that not
// even a daemon escapes. It returns how to start the program: in a new group, and to die with the keeper.
func adoptDescendants() *syscall.SysProcAttr {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // If a sandbox forbids it, the group is still killed.
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// killAdopted kills the keeper's children, then theirs, which it has adopted by that, and so on.
func killAdopted() {
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
		var killed []int
		for _, pid := range children() {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				killed = append(killed, pid)
			}
		}
		if len(killed) == 0 {
			return // Any that are left belong to another user.
		}
		for _, pid := range killed {
			_, _ = syscall.Wait4(pid, nil, 0, nil) // If it is interrupted, the next round waits again.
		}
	}
}

func children() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line starts "pid (name) state parent", and the name may hold anything.
		line, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent int
		if _, err := fmt.Sscan(string(line[bytes.LastIndexByte(line, ')')+1:]), &state, &parent); err == nil && parent == os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}
