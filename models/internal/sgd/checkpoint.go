package sgd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"repro/models"
)

// A checkpoint is a progress, and then every number of the state, all little-endian.
// The shuffling needs no state, since each epoch has its own stream.
type progress struct{ Epochs, Steps, Numbers int64 }

// state returns the weights and the optimiser's sums, in pieces small enough to encode at once.
func (t *Trainer) state() (pieces [][]float64, numbers int64) {
	for _, w := range t.weights {
		for _, part := range [][]float64{w.Data, w.first, w.second} {
			pieces = slices.AppendSeq(pieces, slices.Chunk(part, 1<<13))
			numbers += int64(len(part))
		}
	}
	return pieces, numbers
}

func (t *Trainer) offer(store models.Checkpoints, epochs int) error {
	if store == nil {
		return nil
	}
	return store.Offer(func(w io.Writer) error {
		pieces, numbers := t.state()
		err := binary.Write(w, binary.LittleEndian, progress{int64(epochs), int64(t.steps), numbers})
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = binary.Write(w, binary.LittleEndian, pieces[i])
		}
		return err
	})
}

// restore returns the number of epochs that are done. The state changes only if the store
// vouches for the whole checkpoint.
func (t *Trainer) restore(store models.Checkpoints) (epochs int, err error) {
	if store == nil {
		return 0, nil
	}
	pieces, numbers := t.state()
	var at progress
	stored := make([][]float64, len(pieces))
	found, err := store.Restore(func(r io.Reader) error {
		err := binary.Read(r, binary.LittleEndian, &at)
		if err == nil && (at.Numbers != numbers || at.Epochs < 1 || at.Epochs > int64(t.options.Epochs) || at.Steps < at.Epochs) {
			err = errors.New("it belongs to another training")
		}
		for i := 0; i < len(pieces) && err == nil; i++ {
			stored[i] = make([]float64, len(pieces[i]))
			err = binary.Read(r, binary.LittleEndian, stored[i])
		}
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("reading the checkpoint: %w", err)
	}
	if !found {
		return 0, nil
	}
	for i, piece := range pieces {
		copy(piece, stored[i])
	}
	t.steps = int(at.Steps)
	return int(at.Epochs), nil
}
