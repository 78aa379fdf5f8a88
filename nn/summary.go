package nn

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"repro/models"
	"repro/nn/graph"
)

// Summary describes a network for data of one shape.
type Summary struct {
	Layers  []LayerSummary
	Weights int
	// Memory estimates the bytes that training and prediction need.
	Memory int64
}

// LayerSummary describes a layer and its output.
type LayerSummary struct {
	Name string
	// Depth counts the layers that hold this one.
	Depth   int
	Kind    string
	Shape   graph.Shape
	Weights int
	// Notes say what was folded.
	Notes []string
}

// Summarize lists the layers, without any data or weights.
func (n *Network) Summarize(shape models.Shape) (Summary, error) {
	t, err := n.layOut(shape)
	if err != nil {
		return Summary{}, err
	}
	p, err := t.record(mode{training: true, differentiates: true}, nil)
	if err != nil {
		return Summary{}, err
	}
	p.keepForTraining()
	summary := Summary{Layers: p.layers}
	for _, layer := range p.layers {
		summary.Weights += layer.Weights
	}
	// Prediction keeps no gradients, and so takes about half as much as training.
	passes := p.Memory(min(n.Batch, shape.Samples)) + p.Memory(chunk)/2
	copies := 1 + optimizers[n.Optimizer].slots
	if n.Rate == 0 {
		copies *= 2 // the trials of each rate start from a copy
	}
	summary.Memory = int64(passes + 8*t.count*float64(copies))
	if p.dualPays(shape.Samples) {
		summary.Memory += dualMemory(shape.Samples, p.head.in.Shape().Size())
		last := &summary.Layers[len(summary.Layers)-1]
		last.Notes = append(last.Notes, "trained on the inner products of its features, which are fixed")
	}
	return summary, nil
}

// Memory estimates the bytes that training and prediction need.
func (n *Network) Memory(shape models.Shape) int64 {
	summary, _ := n.Summarize(shape) // Check reports the error
	return summary.Memory
}

// Describe returns the lines of [Network.Summarize].
func (n *Network) Describe(shape models.Shape) []string {
	summary, _ := n.Summarize(shape) // Check reports the error
	return summary.Lines()
}

// Lines returns a table with a line for each layer, and one for the total.
func (s Summary) Lines() []string {
	if len(s.Layers) == 0 {
		return nil
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, layer := range s.Layers {
		weights := ""
		if layer.Weights > 0 {
			weights = fmt.Sprint(layer.Weights, " weights")
		}
		fmt.Fprintf(table, "%s%s\t%v %s\t%s\t%s\n", strings.Repeat("  ", layer.Depth), layer.Name, layer.Shape, layer.Kind, weights, strings.Join(layer.Notes, "; "))
	}
	fmt.Fprintf(table, "in all\t\t%d weights", s.Weights)
	_ = table.Flush() // a Builder never fails
	lines := strings.Split(text.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
