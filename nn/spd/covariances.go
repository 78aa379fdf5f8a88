package spd

import (
	"fmt"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "covariances", Summary: "Cuts a sequence into pieces, and gives each piece's covariance a channel (GDLNet)",
		New: func() nn.Layer { return &Covariances{Pieces: 3, Along: "frames"} }})
}

// Covariances turns frames × features into a covariance for each of several pieces. Each has the trace 1, and then gets 1e-5·I.
type Covariances struct {
	Pieces int    `yaml:"pieces" min:"1" max:"256" doc:"The number of pieces."`
	Along  string `yaml:"along" enum:"frames,features" doc:"What is divided. Earlier pieces take any frames that are left over."`
}

// Reads returns the frames form. All sequences must have one length.
func (*Covariances) Reads() models.Form { return models.Frames }

// Build records the covariances.
func (l *Covariances) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	axis, length := graph.Rows, x.Shape().Rows
	if l.Along == "features" {
		if axis, length = graph.Cols, x.Shape().Cols; length%l.Pieces != 0 {
			return nil, fmt.Errorf("pieces: %d features cannot be cut into %d equal pieces", length, l.Pieces)
		}
	} else if length < 2*l.Pieces {
		return nil, fmt.Errorf("pieces: %d frames are too few for %d pieces of two frames or more", length, l.Pieces)
	}
	scatters := make([]*graph.Node, l.Pieces)
	start := func(i int) int { return i*(length/l.Pieces) + min(i, length%l.Pieces) }
	for i := range scatters {
		piece := x.Tensor().Slice(axis, start(i), start(i+1))
		piece = piece.Sub(piece.Mean(graph.Rows))
		scatters[i] = piece.T().Mul(piece)
	}
	const still, ridge = 1e-300, 1e-5 // a piece in which nothing moves has no trace to divide by
	scatter := graph.Join(graph.Channels, scatters...)
	n := scatter.Shape().Rows
	return Matrices(s, scatter.Over(scatter.Trace().Shift(still)).Mix(1, s.Graph().Identity(n, n), ridge)), nil
}
