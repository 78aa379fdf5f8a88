package slurm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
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

const pending state = "PENDING"

func (s state) ended() bool {
	switch s {
	case "", "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT":
		return true
	}
	return false
}

type taskID struct {
	job   string
	index int
}

// eachCluster calls squeue or scancel for the user's jobs of these names, once on each cluster that has some.
// Without --user, squeue would fetch every job of the cluster and filter them itself.
func eachCluster(ctx context.Context, jobs []*job, program string, args ...string) (output string, err error) {
	names := map[string][]string{}
	for _, j := range jobs {
		for _, cluster := range j.Clusters {
			if !slices.Contains(names[cluster], j.name()) {
				names[cluster] = append(names[cluster], j.name())
			}
		}
	}
	for _, cluster := range slices.Sorted(maps.Keys(names)) {
		filters := []string{"--user=" + strconv.Itoa(os.Getuid()), "--name=" + strings.Join(names[cluster], ",")}
		if cluster != "" {
			filters = append(filters, "--clusters="+cluster)
		}
		part, problem := call(ctx, program, slices.Concat(args, filters)...)
		output, err = output+part, errors.Join(err, problem)
	}
	return output, err
}

// queue returns the state of each task of the jobs. It needs no accounting database.
func queue(ctx context.Context, jobs []*job) (map[taskID]state, error) {
	output, err := eachCluster(ctx, jobs, "squeue", "--noheader", "--all", "--array", "--states=all", "--format=%j %K %T")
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

func (j *job) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer stop()
	_, err := eachCluster(ctx, []*job{j}, "scancel")
	return err
}
