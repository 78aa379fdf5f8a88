package datasets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"repro/datasets/internal/download"
	"repro/datasets/internal/tree"
)

// Fetch downloads a dataset's file to its path, unless the data is there already. It resumes
// an interrupted download, and tells progress, if not nil, the bytes received and expected
// (-1 if unknown). Data that has no address gives a [*MissingError] with the manual steps.
func Fetch(ctx context.Context, spec Spec, env Env, progress func(done, total int64)) error {
	if err := spec.check(); err != nil {
		return err
	}
	_, err := locate(spec, env)
	if absent, ok := errors.AsType[*MissingError](err); !ok || !absent.Fetchable {
		return err
	}
	if progress == nil {
		progress = func(int64, int64) {}
	}
	place := destination(spec, env)
	job := download.Job{
		URL: spec.Download.URL, SHA256: spec.Download.SHA256, Path: place,
		Check:    func(file string) error { return checkWhole(ctx, file, place) },
		Progress: progress, Pause: time.Second, Patience: time.Minute,
	}
	if err := job.Run(ctx); err != nil {
		return fmt.Errorf("cannot download %s: %w\n%s", job.URL, err, manualSteps(spec, env))
	}
	return nil
}

// checkWhole catches a file that was cut short by a server that did not state its length.
func checkWhole(ctx context.Context, file, name string) (err error) {
	if suffix := tree.ArchiveSuffix(name); suffix != "" {
		var files tree.Tree
		if files, err = tree.Open(ctx, file, suffix); err == nil {
			err = files.Close()
		}
	} else if read := arrayReaders[extension(name)]; read != nil && extension(name) != "" {
		var content []byte
		if content, err = os.ReadFile(file); err == nil {
			_, err = read(content)
		}
	}
	if err != nil {
		return fmt.Errorf("the file is incomplete or of another kind: %w", err)
	}
	return nil
}
