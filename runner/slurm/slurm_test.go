package slurm_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"repro/cmd/repro/cli"
	"repro/runner/record"
)

// TestMain lets the test binary stand in for repro, since jobs run a copy of the program that submits them.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "repro" {
		cli.Main()
	}
	os.Exit(m.Run())
}

const sweep = `datasets:
  d:
    use: synthetic-actions
    generate: {classes: 4, subjects: 4, views: 1}
    protocol: {repeats: 3}
models:
  Net: {type: grnet, dims: [16], epochs: 5, sweep: {rate: [0.01, 0.3]}}
slurm: {partition: main, time: "5:00", cpus: 1, memory: 1G, tasks: 3}
`

type result struct {
	status int
	log    string
	Trials record.Counts
	Cells  []struct{ Values []float64 }
}

// project is an experiment and its store, in a folder whose name a shell or Slurm could trip on.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T) project {
	dir := filepath.Join(t.TempDir(), `it's a "lab" $HOME %j;`)
	must(t, os.Mkdir(dir, 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "my sweep.yaml"), []byte(sweep), 0o666))
	return project{t, dir}
}

func (p project) run(ctx context.Context, flags ...string) (r result) {
	var stdout, stderr bytes.Buffer
	args := []string{"run", filepath.Join(p.dir, "my sweep.yaml"), "--store", filepath.Join(p.dir, "the store"), "--format", "json"}
	r.status = cli.Run(ctx, slices.Concat(args, flags), &stdout, &stderr)
	r.log = stderr.String()
	if err := json.Unmarshal(stdout.Bytes(), &r); err != nil && stdout.Len() > 0 {
		p.Error(err)
	}
	return r
}

func (p project) expect(r result, status int, trials record.Counts, logged string) {
	p.Helper()
	if r.status != status || r.Trials != trials || !strings.Contains(r.log, logged) {
		p.Fatalf("exit status %d, trials %+v:\n%s", r.status, r.Trials, r.log)
	}
}

// inBackground starts a run whose tasks are held in the queue, and waits until they are there.
func (p project) inBackground(ctx context.Context) (job string, ended <-chan result) {
	done := make(chan result, 1)
	go func() { done <- p.run(ctx, "--executor", "slurm", "--set", "slurm.options=[--hold]") }()
	until(p.T, "the job is queued", func() bool {
		job = output("squeue", "--noheader", "--states=pending", "--format=%F")
		return job != ""
	})
	return job, done
}

func TestOnARealCluster(t *testing.T) {
	startCluster(t)
	local := newProject(t).run(t.Context())
	sameScores := func(t *testing.T, r result) {
		t.Helper()
		if len(local.Cells) != 2 || !reflect.DeepEqual(r.Cells, local.Cells) {
			t.Errorf("got %v, but locally %v", r.Cells, local.Cells)
		}
	}

	t.Run("three shards", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--shard", "3/3"), 0, record.Counts{Ran: 2}, "")
		p.expect(p.run(t.Context(), "--shard", "1/3"), 0, record.Counts{Ran: 2}, "")
		sameScores(t, p.run(t.Context(), "--shard", "2/3"))
	})
	t.Run("a task is cancelled and the run repeated", func(t *testing.T) {
		p := newProject(t)
		job, ended := p.inBackground(t.Context())
		if request := output("squeue", "--noheader", "--format=%P %l %c %m"); request != "main 5:00 1 1G" {
			t.Errorf("asked for %s", request)
		}
		output("scancel", job+"_1")
		output("scontrol", "release", job)
		p.expect(<-ended, 1, record.Counts{Ran: 4, Failed: 2}, "its Slurm task 1 ended first, as CANCELLED")
		again := p.run(t.Context(), "--executor", "slurm")
		p.expect(again, 0, record.Counts{Ran: 2, Reused: 4}, "2 trials in 2 tasks")
		sameScores(t, again)
		if logs, _ := os.ReadDir(filepath.Join(p.dir, "the store", "jobs")); len(logs) != 2 {
			t.Errorf("the jobs are %v", logs)
		}
	})
	t.Run("an interrupt cancels the job", func(t *testing.T) {
		p := newProject(t)
		ctx, interrupt := context.WithCancel(t.Context())
		job, ended := p.inBackground(ctx)
		interrupt()
		p.expect(<-ended, 130, record.Counts{}, "cancelled Slurm job "+job)
		if left := output("squeue", "--noheader", "--states=pending"); left != "" {
			t.Errorf("still queued: %s", left)
		}
	})
	t.Run("a detached job is picked up, not submitted twice", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--executor", "slurm", "--detach", "--set", "slurm.options=[--begin=now+5]"), 0, record.Counts{}, "6 trials in 3 tasks")
		attached := p.run(t.Context(), "--executor", "slurm")
		p.expect(attached, 0, record.Counts{Ran: 6}, "6 trials are already with Slurm")
		sameScores(t, attached)
	})
	t.Run("a trial's own failure reaches the user", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--executor", "slurm", "--slurm-tasks", "1", "--set", "models.Net.rate=1e300"), 1, record.Counts{Failed: 3}, "diverged")
	})
	t.Run("a refused request is shown", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--executor", "slurm", "--slurm-partition", "none"), 1, record.Counts{}, "invalid partition")
	})
}
