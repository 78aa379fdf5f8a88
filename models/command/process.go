package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/internal/child"
	"repro/internal/reads"
	"repro/models"
)

const outputFile = "output.npy"

func (c *Command) executable() (string, error) {
	path, err := child.Find(c.named.Dir, c.Run[0])
	if err != nil {
		return "", fmt.Errorf("run: %w; install the program or give its path, such as ./method, with each argument as an item of its own", err)
	}
	return path, nil
}

// run gives the program the task, and returns its answers.
func (t *task) run(ctx context.Context) (models.Predictor, error) {
	if err := errors.Join(t.joinTests(ctx), t.command.named.CheckUnchanged()); err != nil {
		return nil, err
	}
	folder, err := child.NewFolder()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := t.write(ctx, folder.Path); err != nil {
		return nil, fmt.Errorf("writing the program's input: %w", err)
	}

	var tail child.Tail
	var output io.Writer = &tail
	if t.env.Log != nil {
		output = io.MultiWriter(&tail, t.env.Log)
	}
	var final answers
	if err = t.execute(ctx, folder, output); err == nil {
		final, err = t.readAnswers(filepath.Join(folder.Path, outputFile))
	}
	if text := tail.String(); err != nil && text != "" {
		return nil, withOutput(err, text)
	} else if err != nil {
		return nil, err
	}
	return final, t.command.named.CheckUnchanged()
}

// withOutput adds the end of the program's output to an error. The first line, which is all that a table
// shows, gets the last line of a crash, where a traceback has its cause.
func withOutput(err error, output string) error {
	if errors.Is(err, errFailed) {
		err = fmt.Errorf("%w: %.200s", err, output[strings.LastIndexByte(output, '\n')+1:])
	}
	return fmt.Errorf("%w\nits output ends:\n%s", err, output)
}

var errFailed = errors.New("failed")

// pollPause is the time between two looks at what the program has reported.
const pollPause = 100 * time.Millisecond

// execute runs the program, and passes on what it reports until it ends.
func (t *task) execute(ctx context.Context, folder *child.Folder, output io.Writer) error {
	cmd, err := t.command.prepare(folder.Path, output)
	if err != nil {
		return err
	}
	unwatch, err := reads.From(ctx).Watch(cmd, t.command.named, folder.Path)
	if err != nil {
		return err
	}
	running, kill := context.WithCancel(ctx)
	defer kill()
	ended := make(chan error, 1)
	go func() { ended <- folder.Run(running, cmd, t.command.Timeout) }()

	news := &reporter{task: t, folder: folder.Path}
	for polls := time.Tick(pollPause); ; {
		select {
		case <-polls:
			if err := news.poll(ctx); err != nil {
				kill()
				<-ended
				unwatch()
				return err
			}
		case err := <-ended:
			if ctx.Err() != nil {
				return ctx.Err()
			}
			unwatch()
			news.ended = err == nil
			// A loss that diverged explains a crash better than the exit status does.
			return cmp.Or(news.poll(ctx), t.command.explain(err))
		}
	}
}

func (c *Command) prepare(folder string, output io.Writer) (*exec.Cmd, error) {
	program, err := c.executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, slices.Concat(c.Run[1:], []string{folder})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.named.Dir, output, output
	// Later entries win. One thread keeps the trials that run at once from each taking every core, and OpenBLAS,
	// MKL and PyTorch all follow this variable. Unbuffered, the log is in order, and whole after a kill.
	cmd.Env = append([]string{"OMP_NUM_THREADS=1", "PYTHONUNBUFFERED=1"}, cmd.Environ()...)
	if c.Cores > 0 {
		cmd.Env = append(cmd.Env, "OMP_NUM_THREADS="+strconv.Itoa(c.Cores))
	}
	return cmd, nil
}

func (c *Command) explain(err error) error {
	switch {
	case errors.Is(err, child.ErrTimeLimit):
		return fmt.Errorf("%s was %w: %w; raise timeout", c.Run[0], models.ErrCutShort, err)
	case errors.Is(err, child.ErrSignal):
		return fmt.Errorf("%s was %w by %w", c.Run[0], models.ErrCutShort, err)
	case err != nil:
		return fmt.Errorf("%s %w: %w", c.Run[0], errFailed, err)
	}
	return nil
}
