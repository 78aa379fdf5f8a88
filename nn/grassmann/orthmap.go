package grassmann

import (
	"errors"
	"fmt"

	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func init() {
	nn.Register(nn.LayerType{Name: "orthmap", Summary: "The subspace of a symmetric matrix's leading eigenvectors (GrNet)",
		New: func() nn.Layer { return new(OrthMap) }})
}

// OrthMap is Eq. 7 of the GrNet paper: the leading eigenvectors of a positive semidefinite matrix.
type OrthMap struct {
	Order int `yaml:"order,omitempty" min:"1" doc:"The number of eigenvectors. Default: the order of the subspaces that the projections come from."`
}

// Reads returns the covariance form.
func (*OrthMap) Reads() models.Form { return models.Covariance }

// Build records the eigenvectors.
func (l *OrthMap) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	if points, ok := x.(Points); ok {
		x = points.Project()
	}
	projections, factored := x.(Projections)
	order, shape := l.Order, x.Shape()
	if order == 0 && factored {
		order = projections.order
	}
	switch {
	case shape.Rows != shape.Cols:
		return nil, fmt.Errorf("it needs symmetric matrices, but gets %s of %v", x.Kind(), shape)
	case order == 0:
		return nil, errors.New("order: say how many eigenvectors to keep, as in orthmap: {order: 10}")
	case order >= shape.Rows:
		return nil, fmt.Errorf("it gets %d dimensions, too few to tell subspaces of order %d apart", shape.Rows, order)
	case factored:
		projections.factor.scope = s
		return projections.Leading(order), nil
	}
	return Leading(s, x.Tensor(), order), nil
}

// Leading returns the eigenvectors of the q largest eigenvalues of positive semidefinite matrices.
func Leading(s *nn.Scope, x *graph.Node, q int) Points {
	p := Points{scope: s}.then(x.Shape().With(x.Shape().Rows, q), func(n need) pending {
		if n == exact {
			return pending{base: x.LeadingVectors(q)}
		}
		return pending{base: x.LeadingSpan(q)}
	})
	p.orthonormal = true
	return p
}
