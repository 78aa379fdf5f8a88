package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// program finds the executable: on the PATH for a bare name, or else from the experiment's folder.
func (c *Command) program() (string, error) {
	name := c.Run[0]
	if !isBareName(name) {
		var err error
		if name, err = filepath.Abs(c.locate(name)); err != nil {
			return "", err
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("run: %w; install the program or give its path, such as ./method, with each argument as an item of its own", err)
	}
	return path, nil
}

func isBareName(program string) bool { return filepath.Base(program) == program }

// execute runs the program on a task's folder, and leaves none of its processes behind.
func (c *Command) execute(ctx context.Context, folder string, stderr io.Writer) error {
	program, err := c.program()
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, program, slices.Concat(c.Run[1:], []string{folder})...)
	cmd.Dir = c.dir
	cmd.Env = append([]string{oneThread}, cmd.Environ()...) // Later entries win, so the user's own setting does.
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second // A child of the program may hold its error output open.
	switch err := runAsGroup(cmd); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case limited.Err() != nil:
		return fmt.Errorf("%s was killed at its time limit of %v; raise timeout", c.Run[0], c.Timeout)
	default:
		return fmt.Errorf("%s failed: %w", c.Run[0], err)
	}
}

// oneThread keeps each of the trials that run at once from starting a thread on every core.
// OpenBLAS and MKL both follow this variable unless their own is set.
const oneThread = "OMP_NUM_THREADS=1"

const tailBytes = 4096

// tail keeps the end of what is written to it, which is where a traceback has its cause.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - tailBytes; extra > 0 {
		t.kept, t.cut = slices.Delete(t.kept, 0, extra), true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "\uFFFD"))
	if t.cut {
		return "…" + text
	}
	return text
}
