package cli_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"repro/internal/testenv"
)

// folder is a working directory in which tests run programs.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) write(name, content string) {
	f.Helper()
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o777))
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o666))
}

func (f folder) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = f.dir, append(os.Environ(), "REPRO_STORE=", "REPRO_DATA=", "PWD="+f.dir)
	return command
}

// run returns the standard output of a command that must succeed.
func (f folder) run(words ...string) string {
	f.Helper()
	var stderr bytes.Buffer
	command := f.command(words...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		f.Fatalf("%q: %v\n%s%s", words, err, output, &stderr)
	}
	return string(output)
}

const sweep = `datasets:
  d: {use: synthetic-actions, generate: {classes: 4, subjects: 4, views: 1}, protocol: {repeats: 2}}
models:
  Net: {type: grnet, dims: [16], epochs: 10, sweep: {optimizer: [sgd, adam]}}
  Across: {type: grnet, dims: [16], epochs: 4, pooling: across, tune: {rate: [0.01, 0.1]}}
curves: true
`

func TestASweepSurvivesKills(t *testing.T) {
	testenv.Slow(t)
	f := newFolder(t)
	f.write("sweep.yaml", sweep)
	run := []string{"repro", "run", "sweep.yaml", "--set", "models.Net.epochs=1500", "--set", "models.Across.epochs=100", "--format", "csv"}
	start := time.Now()
	want := f.run(append(run, "--store", "calm")...)
	// Each life is short enough that work remains for all fifty.
	life := 20*time.Millisecond + time.Since(start)/30

	run = append(run, "--checkpoint-every", "10ms")
	rng := rand.New(rand.NewPCG(5, 0))
	var log bytes.Buffer
	for kills, lives := 0, 0; kills < 50; lives++ {
		command := f.command(run...)
		command.Stderr = &log
		f.must(command.Start())
		timer := time.AfterFunc(time.Duration(rng.Int64N(int64(life))), func() { _ = command.Process.Kill() })
		err := command.Wait()
		switch timer.Stop(); {
		case err == nil && lives < 1000: // it finished first, so start over for the remaining kills
			if got := f.run(run...); got != want {
				t.Fatalf("after %d kills:\n%s\nwant\n%s", kills, got, want)
			}
			f.must(os.RemoveAll(filepath.Join(f.dir, ".repro")))
		case command.ProcessState.Exited():
			t.Fatalf("%v\n%s", err, &log)
		default:
			kills++
		}
	}
	if got := f.run(run...); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if text := log.String(); !strings.Contains(text, "resuming") || strings.Contains(text, "damaged") {
		t.Errorf("the killed runs logged:\n%s", text)
	}
}

func TestRunsShareAStore(t *testing.T) {
	f := newFolder(t)
	f.write("sweep.yaml", sweep)
	run := []string{"repro", "run", "sweep.yaml", "--format", "csv", "--checkpoint-every", "1ms"}
	want := f.run(append(run, "--store", "alone", "--workers", "1")...)
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if got, err := f.command(append(run[:len(run):len(run)], "--workers", "8")...).Output(); err != nil || string(got) != want {
				t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
			}
		})
	}
	runs.Wait()
}

func TestProgressIsLiveOnATerminalAndCtrlCStopsTheRun(t *testing.T) {
	tmux := testenv.Program(t, "tmux")
	f := newFolder(t)
	f.write("sweep.yaml", sweep)
	session := func(args ...string) string { return f.run(append([]string{tmux, "-u", "-S", "socket"}, args...)...) }
	session("new-session", "-d", "-x", "100", "sh", "-c", "trap : INT; repro run sweep.yaml --set models.Net.epochs=1000000; echo status $?; sleep 600")
	defer session("kill-server")
	await := func(text string) {
		for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(session("capture-pane", "-p"), text); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("no %q on the screen:\n%s", text, session("capture-pane", "-p"))
			}
		}
	}
	await("/6 trials, about ")
	session("send-keys", "C-c")
	await("repro: interrupted")
	await("status 130")
}
