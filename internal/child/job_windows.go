package child

import (
	"context"
	"errors"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runTree puts cmd into a job object, whose processes Windows kills when we close it or die.
// The folder of a killed run stays until [NewFolder] finds it abandoned.
func runTree(ctx context.Context, cmd *exec.Cmd, _ string) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(job)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var unassigned error
	err = cmd.Process.WithHandle(func(handle uintptr) { unassigned = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	if err = errors.Join(err, unassigned); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	defer context.AfterFunc(ctx, func() { _ = windows.TerminateJobObject(job, 1) })()
	return cmd.Wait()
}
