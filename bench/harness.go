package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"repro/runner/record"
)

// fatal carries an error out of a timer to catch, which lets the temporary folder be removed.
type fatal struct{ error }

func check(err error) {
	if err != nil {
		panic(fatal{err})
	}
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fatal:
		*err = cause.error
	default:
		panic(cause)
	}
}

// harness runs a fresh build of repro, and the peers, on inputs in a temporary folder.
type harness struct {
	dir     string
	pythons []string
}

func newHarness(dir string, pythons []string) *harness {
	h := &harness{dir, pythons}
	execute(exec.Command("go", "build", "-o", h.path("repro"), "./cmd/repro"))
	return h
}

func (h *harness) path(name string) string { return filepath.Join(h.dir, name) }

func execute(command *exec.Cmd) (output []byte, seconds float64) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	output, err := command.Output()
	if err != nil {
		check(fmt.Errorf("%s: %w\n%s", command, err, &stderr))
	}
	return output, time.Since(start).Seconds()
}

// experiment writes the file that repro is then run on, and empties the store.
func (h *harness) experiment(dataset, model string) {
	check(os.WriteFile(h.path("bench.yaml"), fmt.Appendf(nil, "datasets: {d: {%s}}\nmodels: {m: {%s}}\n", dataset, model), 0o666))
	h.forget("")
}

// forget removes a folder of the store, or with "" all of it.
func (h *harness) forget(folder string) {
	check(os.RemoveAll(filepath.Join(h.path("store"), folder)))
}

// repro runs a command on the experiment, and returns the seconds of the whole process.
func (h *harness) repro(command string, flags ...string) float64 {
	_, seconds := execute(exec.Command(h.path("repro"), slices.Concat([]string{command, h.path("bench.yaml"), "--quiet", "--store", h.path("store")}, flags)...))
	return seconds
}

// trial runs an experiment of one trial anew, and returns the seconds in its record: all but reading the data.
func (h *harness) trial(flags ...string) float64 {
	h.forget("records")
	h.forget("runs")
	h.repro("run", flags...)
	store := record.Open(h.path("store"))
	runs, err := store.Manifests("bench")
	check(err)
	rec, err := store.Get(runs[0].Cells[0].Keys[0])
	check(err)
	return rec.Seconds
}

// peerResult is what a peer printed, and how long its process took.
type peerResult struct {
	Seconds          float64 `json:"seconds"`
	SamplesPerSecond float64 `json:"samples_per_second"`
	process          float64
}

// peer runs a script of bench/peers with arguments given as words, then as paths.
func peer(python, script, words string, paths ...string) (result peerResult) {
	command := exec.Command(python, slices.Concat([]string{"-B", filepath.Join("bench", "peers", script)}, strings.Fields(words), paths)...)
	// These spare the peers page faults on large temporaries.
	command.Env = append(os.Environ(), "MALLOC_MMAP_THRESHOLD_=1000000000", "MALLOC_TRIM_THRESHOLD_=2000000000")
	output, seconds := execute(command)
	result.process = seconds
	check(json.Unmarshal(output, &result))
	return result
}

// onEachPython returns a timer for each Python, since their BLAS libraries differ in speed.
func (h *harness) onEachPython(time func(python string) float64) (timers []timer) {
	for _, python := range h.pythons {
		timers = append(timers, func() float64 { return time(python) })
	}
	return timers
}
