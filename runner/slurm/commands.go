package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// call runs one of Slurm's commands and returns its output.
func call(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	// A user's default filters, such as SQUEUE_PARTITION, would hide our jobs.
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "SQUEUE_") || strings.HasPrefix(setting, "SCANCEL_")
	})
	output, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed: %s", program, strings.TrimSpace(string(failed.Stderr)))
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not installed here; run on a login node of the cluster, or use --shard with another scheduler", program)
	}
	return string(output), err
}

// state is a job state as squeue prints it. Slurm forgets a task some minutes after it ends,
// or at once if it was cancelled while pending; its state is then empty.
type state string

const (
	pending   state = "PENDING"
	completed state = "COMPLETED"
)

func (s state) ended() bool {
	switch s {
	case "", completed, "BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT":
		return true
	}
	return false
}

type taskID struct {
	job   string
	index int
}

// queue returns the state of each task of the named jobs. It needs no accounting database.
func queue(ctx context.Context, names []string) (map[taskID]state, error) {
	output, err := call(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--format=%j %K %T", "--name="+strings.Join(names, ","))
	states := map[taskID]state{}
	for line := range strings.Lines(output) {
		var id taskID
		var s state
		if _, err := fmt.Sscan(line, &id.job, &id.index, &s); err == nil {
			states[id] = s
		}
	}
	return states, err
}
