package spd

import (
	"errors"
	"fmt"

	"repro/nn/graph"
)

// Deformation holds the parameters that turn a standard metric into a family (Chen and others, ICLR 2024).
// The metric is pulled back through X → X^θ, and a tangent T has the squared norm α⟨T, T⟩ + β(tr T)².
type Deformation struct {
	Theta float64 `yaml:"theta" doc:"The matrix power that deforms the metric. It leaves lem as it is."`
	Alpha float64 `yaml:"alpha" above:"0" doc:"The weight of a tangent's squared entries in its squared norm."`
	Beta  float64 `yaml:"beta" doc:"The weight of a tangent's squared trace in its squared norm."`
}

var undeformed = Deformation{Theta: 1, Alpha: 1}

// Validate refuses the power 0.
func (d Deformation) Validate() error {
	if d.Theta == 0 {
		return errors.New("theta: must not be 0; for the limit at 0, use the metric lem")
	}
	return nil
}

// fits reports whether the norm is positive on matrices of size n.
func (d Deformation) fits(n int) error {
	if least := -d.Alpha / float64(n); d.Beta <= least {
		return fmt.Errorf("beta: must be above −alpha/%d, which is %.3g, for matrices of this size", n, least)
	}
	return nil
}

// power returns θ, or 1 for the metric that no power changes.
func (d Deformation) power(metric string) float64 {
	if metric == "lem" {
		return 1
	}
	return d.Theta
}

// chart maps points to where a metric takes its standard form: log X for lem, the log-Cholesky
// coordinates of X^θ for lcm, and otherwise X^θ.
func (d Deformation) chart(metric string, p Points) *graph.Node {
	if metric == "lem" {
		return p.Log()
	}
	deformed := p.Power(d.Theta).Tensor()
	if metric == "lcm" {
		return onDiagonal(deformed.Cholesky(), graph.Log)
	}
	return deformed
}

// onDiagonal applies a function to the diagonal of lower triangular matrices.
func onDiagonal(lower *graph.Node, f graph.Func) *graph.Node {
	return lower.Lower(0).Add(lower.Diagonal().Entrywise(f).Diag())
}
