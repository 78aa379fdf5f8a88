package command

import (
	"os/exec"
	"strconv"
)

// runAsGroup runs cmd so that cancellation kills its whole tree of processes.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd.Run()
}
