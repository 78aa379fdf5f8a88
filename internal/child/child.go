// Package child runs outside programs so that nothing of them is left behind: no process, however
// it was started, and no temporary folder, even if this program is killed.
//
//	folder, err := child.NewFolder()
//	defer folder.Close()
//	err = folder.Run(ctx, exec.Command(program, folder.Path), time.Hour)
package child

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

var (
	// ErrTimeLimit is returned, wrapped, for a program that was killed at its time limit.
	ErrTimeLimit = errors.New("killed at its time limit")
	// ErrSignal is returned, wrapped, for a program that a signal ended, as when memory runs out.
	ErrSignal = errors.New("signal")
)

// Find returns the absolute path of a program: from the PATH for a bare name, or else starting at dir.
func Find(dir, name string) (string, error) {
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		var err error
		if name, err = filepath.Abs(filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	return exec.LookPath(name)
}

// Run runs cmd, which must come from [exec.Command], and returns when it and all its descendants have ended.
// They are killed when cmd exits, when ctx ends, at the limit unless that is 0, and when this process dies.
func (f *Folder) Run(ctx context.Context, cmd *exec.Cmd, limit time.Duration) error {
	if err := errors.Join(ctx.Err(), cmd.Err); err != nil {
		return err
	}
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	cmd.WaitDelay = time.Second // A process beyond our reach may hold the output open.
	switch err := runTree(limited, cmd, f.Path); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case limited.Err() != nil:
		return fmt.Errorf("%w of %v", ErrTimeLimit, limit)
	default:
		return err
	}
}
