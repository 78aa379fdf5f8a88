//go:build unix

package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
)

// A killed process cannot clean up, so each program runs under a keeper: a second copy of this
// executable, which holds one end of a pipe, the lifeline. A byte on it tells the keeper to kill the
// program. If it closes, we have died, and the keeper also removes the folder. On a second pipe the
// keeper reports how the program ended.
const (
	keeperName = "(keeper)"
	lifelineFD = 3
	reportFD   = 4
)

// The keeper starts here and not in main, so that any program that imports this package can be one.
func init() {
	if len(os.Args) > 3 && os.Args[0] == keeperName {
		keep(os.Args[1], os.Args[2], os.Args[3:])
		syscall.Exit(0)
	}
}

func runTree(ctx context.Context, cmd *exec.Cmd, folder string) error {
	self, err := thisExecutable()
	if err != nil {
		return err
	}
	theirLifeline, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	report, theirReport, err := os.Pipe()
	if err != nil {
		return errors.Join(err, theirLifeline.Close())
	}
	defer report.Close()

	cmd.Path, cmd.Args = self, slices.Concat([]string{keeperName, folder, cmd.Path}, cmd.Args)
	cmd.ExtraFiles = []*os.File{theirLifeline, theirReport}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a signal to our group
	err = cmd.Start()
	theirLifeline.Close()
	theirReport.Close()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _, _ = lifeline.Write([]byte{0}) })() // It fails if the keeper is done.
	err = cmd.Wait()
	text, _ := io.ReadAll(report)
	var status syscall.WaitStatus
	switch _, notStatus := fmt.Sscan(string(text), &status); {
	case len(text) == 0:
		return fmt.Errorf("%w to the process that watched it: %w", ErrSignal, err)
	case notStatus != nil:
		return errors.New(string(text))
	case status.Signaled():
		return fmt.Errorf("%w: %v", ErrSignal, status.Signal())
	case status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return err
}

// keep is all that a keeper does.
func keep(folder, program string, args []string) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	report := os.NewFile(reportFD, "report")
	// A scheduler signals every process of a job. Ignoring the signals would pass that on to the program.
	for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	started, err := os.StartProcess(program, args, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Sys: adoptDescendants()})
	if err != nil {
		fmt.Fprint(report, err)
		return
	}
	var orphaned atomic.Bool
	go func() {
		_, err := os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1))
		orphaned.Store(err != nil)
		_ = started.Kill()
	}()
	status := waitFor(started.Pid)
	_ = syscall.Kill(-started.Pid, syscall.SIGKILL) // It fails if no process is left, as is usual.
	killAdopted()
	if _, err := fmt.Fprint(report, uint32(status)); err != nil || orphaned.Load() {
		_ = os.RemoveAll(folder) // Nobody is left to read it, or to hear of a failure.
	}
}

// waitFor returns how a child ended, and meanwhile collects the adopted ones that end before it.
func waitFor(pid int) (status syscall.WaitStatus) {
	for {
		if ended, err := syscall.Wait4(-1, &status, 0, nil); ended == pid || errors.Is(err, syscall.ECHILD) {
			return status
		}
	}
}
