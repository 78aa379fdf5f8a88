package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/store"
	"repro/datasets/pictures"
	"repro/datasets/spec"
	"repro/internal/strictyaml"
)

// Chain is a dataset's steps, ready to run. It is safe for concurrent use.
type Chain struct {
	// Pictures and then Steps are resolved copies of those that were listed.
	Pictures []pictures.Step
	Steps    []Step
	// Files are those that the steps asked for, by the names that they used.
	Files map[string]File
	// Program is the folder of the user's program that a step runs, with a digest of the files that it names.
	Program *File
	// Key covers the steps' options, files and versions, and PictureKey those of Pictures. Each is empty without such steps.
	// Neither covers code, which is in the keys of the cache and the records: to a baseline, a rebuilt step gives the same data.
	Key, PictureKey string
}

// File is a file that a step depends on.
type File struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// NewChain copies and resolves the listed steps. A program of theirs starts in dir, and locate finds a file that they name.
func NewChain(ctx context.Context, listed spec.Steps, dir string, locate func(name string) (File, error)) (Chain, error) {
	if len(listed) == 0 {
		return Chain{}, nil
	}
	c := Chain{Files: map[string]File{}}
	options, err := json.Marshal(listed)
	if err == nil {
		err = json.Unmarshal(options, (*spec.Steps)(&c.Steps))
	}
	if err != nil {
		return Chain{}, fmt.Errorf("steps: %w", err)
	}
	var key []any
	find := func(name string) (string, error) {
		file, err := locate(name)
		c.Files[name], key = file, append(key, file.SHA256)
		return file.Path, err
	}
	for i, step := range c.Steps {
		var version string
		if sourced, ok := step.(Sourced); ok {
			version, err = sourced.Resolve(ctx, find)
		}
		if command, ok := step.(*pictures.Command); ok {
			c.Program = &File{}
			if c.Program.Path, err = filepath.Abs(dir); err == nil {
				version, err = command.StartIn(c.Program.Path)
			}
			c.Program.SHA256 = version
		}
		if err != nil {
			return Chain{}, c.blame(i, err)
		}
		key = append(key, spec.Steps{step}.Keyed(), version, "") // Baselines hold this key, so its form must not change.
		if onPictures, ok := step.(pictures.Step); ok {
			c.Pictures, c.PictureKey = append(c.Pictures, onPictures), store.Digest(key)
		}
	}
	c.Steps, c.Key = c.Steps[len(c.Pictures):], store.Digest(key)
	return c, nil
}

func (c Chain) blame(i int, err error) error {
	return strictyaml.InOption("steps."+spec.StepKinds.EntryName(c.Steps, i), err)
}

// Learners returns the steps that learn, in order.
func (c Chain) Learners() (learners []Learner) {
	for _, step := range c.Steps {
		if learner, ok := step.(Learner); ok {
			learners = append(learners, learner)
		}
	}
	return learners
}

// Apply runs the steps on one view of a sample. Learned has an entry for each learner that has been
// fitted. If some have not, Apply stops before the first of them, and so returns what that one learns from.
func (c Chain) Apply(frames *mat.Dense, learned [][]float64) (*mat.Dense, error) {
	for i, step := range c.Steps {
		var err error
		switch step := step.(type) {
		case Transform:
			frames, err = step.Apply(frames)
		case Learner:
			if len(learned) == 0 {
				return frames, nil
			}
			frames, err = step.ApplyLearned(learned[0], frames)
			learned = learned[1:]
		default:
			err = errors.New("it has no method Apply or ApplyLearned")
		}
		if err == nil && (frames == nil || frames.IsEmpty()) {
			err = errors.New("it left no frame")
		}
		if err != nil {
			return nil, c.blame(i, err)
		}
		if raw := frames.RawMatrix(); len(raw.Data) != raw.Rows*raw.Cols {
			frames = mat.DenseCopyOf(frames) // The later stages take a matrix to have no gaps between its rows.
		}
	}
	return frames, nil
}

// WithoutLearners returns the steps that can run before there is a split. They give frames of the same size.
func (c Chain) WithoutLearners() Chain {
	c.Steps = slices.DeleteFunc(slices.Clone(c.Steps), func(step Step) bool { _, learns := step.(Learner); return learns })
	return c
}
