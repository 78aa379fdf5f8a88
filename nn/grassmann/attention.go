package grassmann

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "grassmann_attention", Summary: "Self-attention among a sample's channels, by the projection distance (GDLNet)",
		New: func() nn.Layer { return new(Attention) }})
}

// Attention is the module of GDLNet (Wang, Hu, Chen, Wu and Song, IJCAI 2024), as its authors' code has it. Each channel is a token,
// which three learned maps turn into the projection matrices Q, K and V. Token i becomes Σⱼ aᵢⱼ·Vⱼ, where aᵢ is the softmax
// of 1/(1 + log(1 + ‖Qᵢ − Kⱼ‖)).
type Attention struct {
	Size int `yaml:"size,omitempty" min:"1" doc:"The dimension that the queries, keys and values are mapped to. It must be given."`
}

// Validate asks for the size.
func (l *Attention) Validate() error {
	if l.Size == 0 {
		return errors.New("size: give the dimension of the output, as in grassmann_attention: {size: 18}")
	}
	return nil
}

// Reads returns the subspace form.
func (*Attention) Reads() models.Form { return models.Subspace }

// Build records the weighted means of the values.
func (l *Attention) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	points, err := From(s, x)
	if err != nil {
		return nil, err
	}
	in := points.Shape()
	if l.Size > in.Rows || l.Size <= in.Cols {
		return nil, fmt.Errorf("size: must be above the order, %d, and at most the dimension, %d", in.Cols, in.Rows)
	}
	if in.Channels == 1 {
		s.Note("has one token, and so nothing to attend to")
	}
	points = Bases(s, points.Span())
	project := func(name string) Projections {
		w := s.Weight(name, graph.Matrices(1, in.Rows, l.Size), nn.Euclidean, nn.Uniform(1)).QR()
		return points.Map(w.T().Times(w.Compute(l.Size, 1, householderSigns))).Orthonormalize().Project()
	}
	byToken := func(x *graph.Node) *graph.Node { return x.Reshape(1, in.Channels, x.Shape().Size()/in.Channels) }
	queries, keys, values := byToken(project("query").Features()), byToken(project("key").Features()), byToken(project("value").Tensor())
	// ‖Q − K‖² = 2q − 2⟨Q, K⟩. The floor keeps the slope of its root finite.
	squares := queries.Mul(keys.T()).Scale(-2).Shift(float64(2 * in.Cols)).Entrywise(graph.Clamp(1e-30, math.Inf(1)))
	scores := squares.Entrywise(graph.Power(0.5)).Shift(1).Entrywise(graph.Log).Shift(1).Entrywise(graph.Power(-1))
	return nn.Symmetric{Node: scores.Softmax().Mul(values).Reshape(in.Channels, l.Size, l.Size)}, nil
}

// householderSigns finds the signs that turn the columns of Q into those of LAPACK's QR decomposition, which the authors' maps have.
// Each reflection opposes its pivot, and elimination on Q meets the same pivots (Ballard and others, 2015).
func householderSigns(signs, q *mat.Dense) {
	rows, cols := q.Dims()
	for j := range cols {
		pivot := q.RawRowView(j)[j:]
		sign := -math.Copysign(1, pivot[0])
		if j == rows-1 { // a last single entry is not reflected
			sign = -sign
		}
		signs.Set(j, 0, sign)
		for i := j + 1; i < cols; i++ {
			row := q.RawRowView(i)[j:]
			floats.AddScaled(row, -row[0]/(pivot[0]-sign), pivot)
		}
	}
}
