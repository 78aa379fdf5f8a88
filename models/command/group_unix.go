//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// runAsGroup runs cmd in a process group of its own, which is killed on cancellation and when cmd ends.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // It fails if no process is left, as is usual.
	return err
}
