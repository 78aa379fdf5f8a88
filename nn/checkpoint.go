package nn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"repro/models"
)

// A checkpoint is a progress, each epoch's loss, and every number of the learner's state, all little-endian.
// The shuffling and the masks need no state, since each epoch and each step has its own stream.
type progress struct {
	Epochs, Numbers, Wrong int64
	Rate                   float64
}

// pieces returns the state in pieces that are small enough to encode at once.
func (t *Trainer) pieces() (pieces [][]float64, numbers int64) {
	for _, data := range t.state() {
		pieces = slices.AppendSeq(pieces, slices.Chunk(data, 1<<13))
		numbers += int64(len(data))
	}
	return pieces, numbers
}

func (t *Trainer) offer(store models.Checkpoints) error {
	if store == nil {
		return nil
	}
	return store.Offer(func(w io.Writer) error {
		pieces, numbers := t.pieces()
		err := binary.Write(w, binary.LittleEndian, progress{int64(len(t.losses)), numbers, int64(t.tally.wrong), t.peakRate})
		pieces = slices.Insert(pieces, 0, t.losses)
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = binary.Write(w, binary.LittleEndian, pieces[i])
		}
		return err
	})
}

// restore takes up the last checkpoint, if there is one. The state changes only if the store vouches for all of it.
func (t *Trainer) restore(store models.Checkpoints) error {
	if store == nil {
		return nil
	}
	pieces, numbers := t.pieces()
	var at progress
	var losses []float64
	stored := make([][]float64, len(pieces))
	found, err := store.Restore(func(r io.Reader) error {
		if err := binary.Read(r, binary.LittleEndian, &at); err != nil {
			return err
		}
		if at.Numbers != numbers || at.Epochs < 1 || at.Epochs > int64(t.Epochs) {
			return errors.New("it belongs to another training")
		}
		losses = make([]float64, at.Epochs)
		err := binary.Read(r, binary.LittleEndian, losses)
		for i := 0; i < len(pieces) && err == nil; i++ {
			stored[i] = make([]float64, len(pieces[i]))
			err = binary.Read(r, binary.LittleEndian, stored[i])
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("reading the checkpoint: %w", err)
	}
	if found {
		t.reset(stored)
		t.losses, t.tally.wrong, t.peakRate, t.number = losses, int(at.Wrong), at.Rate, len(losses)*t.stepsPerEpoch()
	}
	return nil
}

// snapshot returns a copy of the state, for reset.
func (t *Trainer) snapshot() [][]float64 {
	pieces, _ := t.pieces()
	for i, piece := range pieces {
		pieces[i] = slices.Clone(piece)
	}
	return pieces
}

// reset replaces the state, and goes back to before the first step.
func (t *Trainer) reset(snapshot [][]float64) {
	pieces, _ := t.pieces()
	for i, piece := range pieces {
		copy(piece, snapshot[i])
	}
	t.number, t.losses, t.trained.stale = 0, nil, t.learner
	t.resume()
}
