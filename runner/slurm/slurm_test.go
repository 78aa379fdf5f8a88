package slurm_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/cmd/repro/cli"
	"repro/internal/testenv"
	"repro/runner/record"
	"repro/runner/slurm"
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

const method = `import helper, os, sys, numpy as np
assert os.environ["OMP_NUM_THREADS"] == os.environ["SLURM_CPUS_ON_NODE"] == "2"
np.save(sys.argv[-1] + "/output.npy", np.zeros(len(np.load(sys.argv[-1] + "/test.npz")["view0"])))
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
	go func() { done <- p.run(ctx, "--executor", "slurm", "--set", "slurm.options=[--hold, '--array=%2']") }()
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

	onCluster(t, "three shards", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--shard", "3/3"), 0, record.Counts{Ran: 2}, "")
		p.expect(p.run(t.Context(), "--shard", "1/3"), 0, record.Counts{Ran: 2}, "")
		sameScores(t, p.run(t.Context(), "--shard", "2/3"))
	})
	onCluster(t, "a task is cancelled and the run repeated", func(t *testing.T) {
		p := newProject(t)
		slurm.ShortenDiskDelay(t, time.Second)
		job, ended := p.inBackground(t.Context())
		if request := output("squeue", "--noheader", "--format=%P %l %c %m %K"); request != "main 5:00 1 1G 0-2%2" {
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
	onCluster(t, "a killed task gives Slurm's message", func(t *testing.T) {
		p := newProject(t)
		ended := make(chan result, 1)
		go func() {
			ended <- p.run(t.Context(), "--executor", "slurm", "--slurm-tasks", "1", "--set", "models.Net.epochs=100000")
		}()
		until(t, "the task trains", func() bool {
			logs, _ := fs.Glob(os.DirFS(p.dir), "*/jobs/*/task-0.log")
			log, _ := os.ReadFile(filepath.Join(p.dir, strings.Join(logs, "")))
			return strings.Contains(string(log), "running 6 trials")
		})
		output("scancel", "--me")
		p.expect(<-ended, 1, record.Counts{Failed: 6}, "ON node CANCELLED AT")
	})
	onCluster(t, "an interrupt cancels the job", func(t *testing.T) {
		p := newProject(t)
		ctx, interrupt := context.WithCancel(t.Context())
		job, ended := p.inBackground(ctx)
		interrupt()
		p.expect(<-ended, 130, record.Counts{}, "cancelled Slurm job "+job)
		if left := output("squeue", "--noheader", "--states=pending"); left != "" {
			t.Errorf("still queued: %s", left)
		}
	})
	onCluster(t, "a detached job is picked up, not submitted twice", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--executor", "slurm", "--detach", "--set", "slurm.options=[--begin=now+5]"), 0, record.Counts{}, "6 trials in 3 tasks")
		attached := p.run(t.Context(), "--executor", "slurm")
		p.expect(attached, 0, record.Counts{Ran: 6}, "6 trials are already with Slurm")
		sameScores(t, attached)
	})
	onCluster(t, "a program gets its cores and card, and is reused until a module changes", func(t *testing.T) {
		p := newProject(t)
		must(t, os.WriteFile(filepath.Join(p.dir, "method.py"), []byte(method), 0o666))
		must(t, os.WriteFile(filepath.Join(p.dir, "helper.py"), nil, 0o666))
		flags := []string{"--executor", "slurm", "--set", "models.Net.rate=0.1", "--set",
			fmt.Sprintf("models.Mine={type: command, run: [%q, method.py], cores: 2, gpus: 1}", testenv.Python(t, "numpy"))}
		p.expect(p.run(t.Context(), append(flags, "--detach", "--set", "slurm.options=[--begin=now+5]")...), 0, record.Counts{}, "6 trials in 2 tasks")
		if requests := output("squeue", "--noheader", "--format=%c %b"); !regexp.MustCompile(`^(1 N/A\n2 gres.gpu:1|2 gres.gpu:1\n1 N/A)$`).MatchString(requests) {
			t.Errorf("asked for %s", requests)
		}
		p.expect(p.run(t.Context(), flags...), 0, record.Counts{Ran: 6}, "6 trials are already with Slurm")
		p.expect(p.run(t.Context(), flags...), 0, record.Counts{Reused: 6}, "")
		must(t, os.WriteFile(filepath.Join(p.dir, "helper.py"), []byte("edited = True"), 0o666))
		p.expect(p.run(t.Context(), flags...), 0, record.Counts{Ran: 3, Reused: 3}, "helper.py has changed")
	})
	onCluster(t, "a trial's own failure reaches the user", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--executor", "slurm", "--slurm-tasks", "1", "--set", "models.Net.rate=1e300"), 1, record.Counts{Failed: 3}, "diverged")
	})
	onCluster(t, "a refused request is shown", func(t *testing.T) {
		p := newProject(t)
		p.expect(p.run(t.Context(), "--executor", "slurm", "--slurm-partition", "none"), 1, record.Counts{}, "invalid partition")
	})
}
