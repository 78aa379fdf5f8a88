package slurm

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"repro/experiments"
)

// submit queues each of the job's arrays, and returns Slurm's numbers for them.
func (j *job) submit(ctx context.Context, request experiments.Slurm) (string, error) {
	var ids []string
	for _, a := range j.arrays {
		output, err := call(ctx, "sbatch", j.arguments(a, request)...)
		if err != nil {
			return "", err
		}
		id, cluster, _ := strings.Cut(strings.TrimSpace(output), ";")
		ids, j.Clusters = append(ids, id), append(j.Clusters, cluster)
	}
	return strings.Join(ids, ", "), j.save()
}

func (j *job) arguments(a array, request experiments.Slurm) []string {
	args, throttle := withoutArray(request.Options)
	for _, option := range []string{"--partition=" + request.Partition, "--time=" + request.Time, "--mem=" + request.Memory} {
		if !strings.HasSuffix(option, "=") {
			args = append(args, option)
		}
	}
	if cores := max(request.CPUs, a.needs.Cores); cores > 0 {
		args = append(args, "--cpus-per-task="+strconv.Itoa(cores))
	}
	if a.needs.GPUs > 0 {
		// It comes first, so that a user's own --gres, which may name a type of card, wins.
		args = slices.Insert(args, 0, "--gres=gpu:"+strconv.Itoa(a.needs.GPUs))
	}
	// Ours come last and so win.
	return append(args, "--parsable", "--job-name="+j.name(), fmt.Sprintf("--array=%d-%d%s", a.first, a.last, throttle),
		"--chdir="+j.dir, "--output="+j.logPattern(), "--error="+j.logPattern(), "--open-mode=append", j.script())
}

// logPattern sends Slurm's own messages, such as why it killed a task, to the task's log.
func (j *job) logPattern() string {
	if strings.Contains(j.dir, `\`) {
		return "/dev/null" // A backslash would switch %a off, and cannot be escaped.
	}
	return filepath.Join(strings.ReplaceAll(j.dir, "%", "%%"), "task-%a.log")
}

var arrayOption = regexp.MustCompile(`^(?:--array(?:[= ]|$)|-a)[^%]*(%\d+)?`)

// withoutArray takes --array out of a user's options, since the indices are ours to choose.
// It returns the limit on tasks at once that the option had, such as "%4".
func withoutArray(options []string) (others []string, throttle string) {
	for options = slices.Clone(options); len(options) > 0; options = options[1:] {
		if (options[0] == "--array" || options[0] == "-a") && len(options) > 1 {
			options[1] = "--array=" + options[1]
		} else if match := arrayOption.FindStringSubmatch(options[0]); match != nil {
			throttle = match[1]
		} else {
			others = append(others, options[0])
		}
	}
	return others, throttle
}
