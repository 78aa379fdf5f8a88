package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"repro/datasets/internal/download"
	"repro/datasets/internal/filetype"
	"repro/datasets/internal/tree"
	"repro/datasets/spec"
	"repro/internal/formats/array"
)

// Fetch downloads a dataset's file, unless the data is there already. Progress may be nil.
func Fetch(ctx context.Context, keys spec.Spec, folders Folders, advice Advice, progress func(done, total int64)) error {
	if err := keys.Check(); err != nil {
		return err
	}
	_, err := Locate(keys, folders, advice)
	if absent, ok := errors.AsType[*MissingError](err); !ok || !absent.Fetchable {
		return err
	}
	if progress == nil {
		progress = func(int64, int64) {}
	}
	place := destination(keys, folders)
	job := download.Job{
		URL: keys.Download.URL, SHA256: keys.Download.SHA256, Path: place,
		Check:    func(file string) error { return checkWhole(ctx, file, place) },
		Progress: progress, Pause: time.Second, Patience: time.Minute,
	}
	if err := job.Run(ctx); err != nil {
		return fmt.Errorf("cannot download %s: %w\n%s", job.URL, err, manualSteps(keys, folders, advice))
	}
	return nil
}

// checkWhole catches a file that was cut short by a server that did not state its length.
// A file that is past a limit is whole, and opening it will say what to do. Text cannot
// be judged without the keys that say how to read it.
func checkWhole(ctx context.Context, file, name string) (err error) {
	if suffix := tree.ArchiveSuffix(name); suffix != "" {
		err = tree.Verify(ctx, file, suffix)
	} else if kind := filetype.Extension(name); filetype.ArrayReader(kind) != nil && !filetype.IsText(kind) {
		var content []byte
		if content, err = os.ReadFile(file); err == nil {
			_, err = filetype.ArrayReader(kind)(content)
		}
	}
	if err == nil || errors.Is(err, array.ErrLimit) {
		return nil
	}
	return fmt.Errorf("the file is incomplete or of another kind: %w", err)
}
