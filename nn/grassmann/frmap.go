package grassmann

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "frmap", Summary: "Maps each basis to fewer dimensions by a learned matrix (GrNet)",
		New: func() nn.Layer { return new(FRMap) }})
}

// FRMap is Eq. 2 of the GrNet paper, X → WX. Each channel has its own W, which starts with random orthonormal rows.
type FRMap struct {
	Rows     int    `yaml:"rows,omitempty" min:"1" doc:"The dimension of the output. It must be given."`
	Channels int    `yaml:"channels,omitempty" min:"1" max:"4096" doc:"The number of maps, each of which reads the one input channel. Default: one map for each input channel."`
	Update   string `yaml:"update,omitempty" enum:"psd,euclidean,stiefel,frozen" doc:"How the maps follow their gradient. Default: psd, the paper's rule."`
}

var updates = map[string]nn.Manifold{"": nn.PSD, "psd": nn.PSD, "euclidean": nn.Euclidean, "stiefel": nn.Stiefel, "frozen": nn.Frozen}

// Validate asks for the rows.
func (l *FRMap) Validate() error {
	if l.Rows == 0 {
		return errors.New("rows: give the dimension of the output, as in frmap: {rows: 60}")
	}
	return nil
}

// Reads returns the subspace form.
func (*FRMap) Reads() models.Form { return models.Subspace }

// Build records WX.
func (l *FRMap) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	in, channels := points.Shape(), l.Channels
	if channels == 0 {
		channels = in.Channels
	}
	switch {
	case l.Rows > in.Rows:
		return nil, fmt.Errorf("rows: the layer gets %d dimensions, so it cannot map to %d; use at most %d", in.Rows, l.Rows, in.Rows)
	case l.Rows <= in.Cols:
		return nil, fmt.Errorf("rows: %d dimensions are too few to tell subspaces of order %d apart", l.Rows, in.Cols)
	case in.Channels > 1 && channels != in.Channels:
		return nil, fmt.Errorf("channels: the layer gets %d channels, and has one map for each; leave channels out", in.Channels)
	}
	start := func(w *mat.Dense, d nn.Draw) { nn.FillOrthonormal(w, d.Env.Rand("initialisation", d.Layer, d.Channel)) }
	return points.Map(s.Weight("w", graph.Matrices(channels, l.Rows, in.Rows), updates[l.Update], start)), nil
}
