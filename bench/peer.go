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
)

// python runs the scripts of bench/peers in one Python environment.
type python struct {
	program  string
	server   *exec.Cmd // started when it is first needed
	requests *json.Encoder
	answers  *json.Decoder
}

// peerResult is what a script prints.
type peerResult struct {
	Seconds          float64 `json:"seconds"`
	SamplesPerSecond float64 `json:"samples_per_second"`
}

// commandLine puts a script before its arguments, which are given as words, then as paths.
func commandLine(script, words string, paths ...string) []string {
	return slices.Concat([]string{filepath.Join("bench", "peers", script)}, strings.Fields(words), paths)
}

// command gives a script the settings at which it is fastest.
func (p *python) command(arguments []string) *exec.Cmd {
	command := exec.Command(p.program, append([]string{"-B"}, arguments...)...)
	// These could hold OpenBLAS to the kernels of an older processor, and an answer must wait in its buffer until the cores are idle.
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "OPENBLAS_CORETYPE" || name == "OPENBLAS_L2_SIZE" || name == "PYTHONUNBUFFERED"
	})
	// These spare it page faults on large temporaries.
	command.Env = append(command.Env, "MALLOC_MMAP_THRESHOLD_=1000000000", "MALLOC_TRIM_THRESHOLD_=2000000000")
	return command
}

// process returns the seconds that a script takes as a process of its own.
func (p *python) process(script, words string) float64 {
	return execute(p.command(commandLine(script, words)))
}

// askAlone is [python.ask] in a new process, for a script that forks. OpenMP crashes in the child of a process that has used it.
func (p *python) askAlone(script, words string, paths ...string) (result peerResult) {
	var output bytes.Buffer
	command := p.command(commandLine(script, words, paths...))
	command.Stdout = &output
	execute(command)
	check(json.Unmarshal(output.Bytes(), &result))
	return result
}

// ask runs a script that times itself.
func (p *python) ask(script, words string, paths ...string) (result peerResult) {
	if p.server == nil {
		server := p.command(commandLine("serve.py", ""))
		server.Stderr = os.Stderr
		in, err := server.StdinPipe()
		check(err)
		out, err := server.StdoutPipe()
		check(err)
		check(server.Start())
		p.server, p.requests, p.answers = server, json.NewEncoder(in), json.NewDecoder(out)
	}
	check(p.requests.Encode(commandLine(script, words, paths...)))
	if err := p.answers.Decode(&result); err != nil {
		check(fmt.Errorf("%s %s %s gave no result: %w", p.program, script, words, err))
	}
	return result
}

func (p *python) close() {
	if p.server != nil {
		_ = p.server.Process.Kill()
		_ = p.server.Wait() // it reports the kill
	}
}

// onEachPython returns a timer for each Python, since their BLAS libraries differ in speed.
func (h *harness) onEachPython(time func(p *python) float64) (timers []timer) {
	for _, p := range h.pythons {
		timers = append(timers, func() float64 { return time(p) })
	}
	return timers
}
