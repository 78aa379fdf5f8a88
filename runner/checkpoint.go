package runner

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"repro/internal/atomicfile"
	"repro/internal/reads"
	"repro/runner/record"
)

// checkpoint keeps an unfinished trial in one file: a line of JSON with the runner's state,
// then the model's state, then a SHA-256 of both. Its name holds the code's digest, so its format is free to change.
type checkpoint struct {
	path  string
	every time.Duration
	log   func(message string)
	saved time.Time

	state struct {
		// Merits rates the tuning candidates that are done. The model's state is that of the next training.
		Merits   []float64
		Rejected []string
		Curves   record.Curves
		// Reads is what a program had read by then.
		Reads reads.Set `json:",omitzero"`
	}
	// tracker gathers what a program reads. It is nil for a model written in Go.
	tracker *reads.Tracker
	// model is the state to resume from, until the model has read it.
	model []byte
}

func (a *attempt) openCheckpoint() *checkpoint {
	c := &checkpoint{
		path: a.plan.Options.Store.CheckpointPath(a.Key), every: a.plan.Options.CheckpointEvery,
		log: a.progress.Log, saved: time.Now(),
	}
	err := c.load()
	if err == nil {
		err = a.canResume(c.state.Reads)
	}
	if err != nil {
		*c = checkpoint{path: c.path, every: c.every, log: c.log, saved: c.saved}
	}
	if a.runsProgram() {
		c.tracker = a.plan.programs.project.NewTracker(c.state.Reads)
	}
	switch {
	case err == nil:
		c.log(fmt.Sprintf("resuming %s from its checkpoint", a.Trial))
	case !errors.Is(err, fs.ErrNotExist):
		c.log(fmt.Sprintf("starting %s over: %v", a.Trial, err))
	}
	return c
}

// canResume returns why a program must not go on from a state that it reached by reading those files.
func (a *attempt) canResume(read reads.Set) error {
	if read.Unseen != "" && a.plan.Options.Strict {
		return fmt.Errorf("repro cannot see which files %s reads", read.Unseen)
	}
	if changed := a.plan.programs.project.Changed(read.Entries); changed != "" {
		return fmt.Errorf("%s has changed", changed)
	}
	return nil
}

func (c *checkpoint) load() error {
	file, err := os.ReadFile(c.path)
	if err != nil {
		return err
	}
	end := max(0, len(file)-sha256.Size)
	if sum := sha256.Sum256(file[:end]); !bytes.Equal(sum[:], file[end:]) {
		return fmt.Errorf("%s is %w", c.path, record.ErrDamaged)
	}
	state, model, _ := bytes.Cut(file[:end], []byte("\n"))
	c.model = model
	return json.Unmarshal(state, &c.state)
}

// Restore implements [repro/models.Checkpoints].
func (c *checkpoint) Restore(read func(io.Reader) error) (bool, error) {
	model := c.model
	if c.model = nil; len(model) == 0 {
		return false, nil
	}
	return true, read(bytes.NewReader(model))
}

// Offer implements [repro/models.Checkpoints]. A save that fails only puts the training at risk, so it goes on.
func (c *checkpoint) Offer(write func(io.Writer) error) error {
	if time.Since(c.saved) < c.every {
		return nil
	}
	if c.tracker != nil {
		c.state.Reads = c.tracker.Set()
	}
	err := atomicfile.Write(c.path, func(file io.Writer) error {
		hash := sha256.New()
		both := io.MultiWriter(file, hash)
		if err := json.NewEncoder(both).Encode(c.state); err != nil {
			return err
		}
		if err := write(both); err != nil {
			return err
		}
		_, err := file.Write(hash.Sum(nil))
		return err
	})
	if err != nil {
		c.log("could not save a checkpoint: " + err.Error())
	}
	c.saved = time.Now()
	return nil
}

// finishCandidate notes a tuning candidate's merit, after which no model state applies.
func (c *checkpoint) finishCandidate(merit float64) {
	c.state.Merits, c.model = append(c.state.Merits, merit), nil
	_ = c.Offer(func(io.Writer) error { return nil }) // Offer logs its own failures
}
