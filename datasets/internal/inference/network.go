package inference

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"repro/datasets/internal/stream"
	"repro/internal/formats/frames"
)

// Settings say how pictures enter a network, and what leaves it.
type Settings struct {
	// Channels is "rgb", "bgr" or "grey". The network gets (level − mean)·scale, with a mean
	// and a scale for each channel, in that order.
	Channels    string
	Mean, Scale []float64
	Outputs     []string
	// Multiple, unless 0, lets the network take pictures of other sizes than its file states.
	// They are padded with black, on the right and below, to a multiple of it.
	Multiple int
	// Batch is how many pictures usually come at once. If it is 1, they run one by one however many
	// come, which is quicker if the layers are large and the weights few.
	Batch int
}

// Network is a model that is loaded when it first runs.
type Network struct {
	runtime  *Runtime
	file     *File
	settings Settings

	loading sync.Once
	err     error
	process *stream.Process
	number  int
}

// Network returns a network of the runtime.
func (r *Runtime) Network(file *File, settings Settings) *Network {
	return &Network{runtime: r, file: file, settings: settings}
}

// Run returns the output for each of some pictures of one size. A map has its channels first.
// Several outputs are flattened and joined.
func (n *Network) Run(ctx context.Context, pictures []*frames.Colour) (stream.Array, error) {
	if n.loading.Do(func() { n.err = n.load(ctx) }); n.err != nil {
		return stream.Array{}, n.err
	}
	output, err := n.process.AskAbout(ctx, map[string]any{"network": n.number}, pictures)
	if err != nil {
		return output, cmp.Or(ctx.Err(), fmt.Errorf("running %s on pictures of %s: %w", n.file.Path, Sizes(pictures[0].Width, pictures[0].Height), err))
	}
	return output, nil
}

func (n *Network) load(ctx context.Context) error {
	model, stamp, err := read(n.file.Path)
	if err != nil {
		return err
	}
	if stamp != n.file.stamp {
		return fmt.Errorf("%s has changed since the run began; run it again", n.file.Path)
	}
	if shape := model.Input.Shape; n.settings.Multiple > 0 && n.file.channelsLast {
		clear(shape[1:3])
	} else if n.settings.Multiple > 0 {
		clear(shape[2:])
	}
	batch := model.Input.Shape[0]
	switch {
	case n.settings.Batch == 1:
		batch = max(batch, 1)
		model.Input.Shape[0] = batch
	case batch == 1: // Exporters fix that size unless they are told not to. The child tries whether it matters.
		model.Input.Shape[0] = 0
	}
	folder, err := filepath.Abs(filepath.Dir(n.file.Path))
	if err != nil {
		return err
	}
	if n.process, n.number, err = n.runtime.admit(); err != nil {
		return err
	}
	pieces, size := model.Cut(n.settings.Outputs), 0
	for _, piece := range pieces {
		size += len(piece)
	}
	_, err = n.process.Ask(ctx, map[string]any{"network": n.number, "load": map[string]any{
		"folder": folder, "input": model.Input.Name, "batch": batch, "wish": n.settings.Batch, "dtype": n.file.dtype, "channels_last": n.file.channelsLast,
		"multiple": n.settings.Multiple, "channels": n.settings.Channels, "mean": n.settings.Mean, "scale": n.settings.Scale,
	}}, []int{size}, pieces)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("loading %s: %w", n.file.Path, err))
	}
	return nil
}
