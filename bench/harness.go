package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	dir, program string
	pythons      []*python
}

func newHarness(pythons []string) *harness {
	dir, err := os.MkdirTemp("", "repro-bench-")
	check(err)
	h := &harness{dir: dir, program: filepath.Join(dir, "repro")}
	for _, program := range pythons {
		h.pythons = append(h.pythons, &python{program: program})
	}
	return h
}

func (h *harness) build() { execute(exec.Command("go", "build", "-o", h.program, "./cmd/repro")) }

func (h *harness) close() {
	for _, p := range h.pythons {
		p.close()
	}
	_ = os.RemoveAll(h.dir) // it is temporary
}

// withProgram returns one of our timers, run on another build of repro.
func (h *harness) withProgram(program string, ours timer) timer {
	return func() float64 {
		defer func(own string) { h.program = own }(h.program)
		h.program = program
		return ours()
	}
}

func (h *harness) path(name string) string { return filepath.Join(h.dir, name) }

func execute(command *exec.Cmd) (seconds float64) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", command, err, &stderr))
	}
	return time.Since(start).Seconds()
}

// experiment writes an experiment of one dataset and one model.
func (h *harness) experiment(dataset, model string) {
	h.write(fmt.Sprintf("datasets: {d: {%s}}\nmodels: {m: {%s}}\n", dataset, model))
}

// write writes the file that repro is then run on, and empties the store.
func (h *harness) write(experiment string) {
	check(os.WriteFile(h.path("bench.yaml"), []byte(experiment), 0o666))
	h.forget("")
}

// forget takes a folder out of the store, or with "" all of it. It moves the folder aside, since
// ext4 is slow to create files just after many were deleted, and the next timing would pay for that.
func (h *harness) forget(folder string) {
	aside, err := os.MkdirTemp(h.dir, "forgotten-")
	check(err)
	if err := os.Rename(filepath.Join(h.path("store"), folder), filepath.Join(aside, "store")); !errors.Is(err, fs.ErrNotExist) {
		check(err)
	}
}

// repro runs a command on the experiment, and returns the seconds of the whole process.
func (h *harness) repro(command string, flags ...string) float64 {
	return execute(exec.Command(h.program, slices.Concat([]string{command, h.path("bench.yaml"), "--quiet", "--store", h.path("store")}, flags)...))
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
