// Package inference runs ONNX networks on pictures, in ONNX Runtime's Python package. One child
// process serves all networks, so that repro itself needs no C library.
package inference

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"repro/datasets/internal/stream"
	"repro/internal/memo"
	"repro/internal/parallel"
)

//go:embed networks.py
var server string

// ErrNoRuntime reports, wrapped, that Python or its package onnxruntime is not installed.
var ErrNoRuntime = errors.New("the steps faces and onnx need ONNX Runtime's Python package; install it with " +
	"'pip install onnxruntime' or 'conda install -c conda-forge onnxruntime', or set REPRO_PYTHON to a Python that has it")

// python returns the command that runs a script.
func python(script string, arguments ...string) (*exec.Cmd, error) {
	names := []string{"python3", "python"}
	if chosen := os.Getenv("REPRO_PYTHON"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			// Python would otherwise take a file of the user's, such as json.py, for a library.
			const withoutThisFolder = "import sys; sys.path = [p for p in sys.path if p]\n"
			cmd := exec.Command(path, append([]string{"-c", withoutThisFolder + script}, arguments...)...)
			cmd.Env = append(cmd.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1",
				// glibc then keeps the memory of one batch for the next, which spares the page faults.
				"MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=268435456")
			return cmd, nil
		}
	}
	return nil, fmt.Errorf("%w (there is no program %s)", ErrNoRuntime, names[0])
}

// Version returns the release of ONNX Runtime. It belongs in the key of whatever a network computes.
func Version(ctx context.Context) (string, error) {
	cmd, err := python("import onnxruntime; print(onnxruntime.__version__)")
	if err != nil {
		return "", err
	}
	return memo.Do(ctx, "inference/version/"+cmd.Path, func() (string, int64, error) {
		var complaints strings.Builder
		cmd.Stderr = &complaints
		output, err := cmd.Output()
		if err != nil {
			return "", 0, fmt.Errorf("%w (%s: %s)", ErrNoRuntime, cmd.Path, lastLine(err.Error()+"\n"+complaints.String()))
		}
		return lastLine(string(output)), 0, nil
	})
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// Runtime is the child process, which starts when a network first runs. The zero value is ready.
type Runtime struct {
	mutex    sync.Mutex
	process  *stream.Process
	networks int
}

// admit starts the process if need be, and numbers a new network.
func (r *Runtime) admit() (*stream.Process, int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.process == nil {
		cmd, err := python(server, strconv.Itoa(parallel.Workers()))
		if err != nil {
			return nil, 0, err
		}
		if r.process, err = stream.Start(stream.Program{Name: "ONNX Runtime", Cmd: cmd}); err != nil {
			return nil, 0, err
		}
	}
	r.networks++
	return r.process, r.networks, nil
}

// Close ends the process. No network may be running.
func (r *Runtime) Close() {
	if r.process != nil {
		r.process.Close()
	}
}
