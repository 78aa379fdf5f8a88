package render

import (
	"fmt"
	"slices"

	"repro/reports/internal/stats"
	"repro/reports/render/internal/figure"
	"repro/reports/render/internal/table"
	"repro/reports/results"
	"repro/runner/record"
)

// averaged returns the mean and deviation of some curves, over the epochs that all have.
func averaged(name string, curves [][]float64, scale float64) figure.Series {
	series := figure.Series{Name: name}
	epochs := len(slices.MinFunc(curves, func(a, b []float64) int { return len(a) - len(b) }))
	values := make([]float64, len(curves))
	for epoch := range epochs {
		for i, curve := range curves {
			// A loss on its way to diverging would overflow the variance.
			values[i] = scale * min(max(curve[epoch], -1e30), 1e30)
		}
		mean, std := stats.MeanStd(values)
		series.Points = append(series.Points, figure.Point{X: float64(epoch + 1), Y: mean, Spread: std})
	}
	return series
}

func (r report) drawCurves(g *gallery) {
	caption := fmt.Sprintf("Mean ± deviation over the splits, or the first %d of them.", splitsPerFigure)
	for _, cells := range r.featured(record.CurvesSide) {
		if !g.room() {
			return
		}
		first := cells[0]
		loss := figure.Lines{XLabel: "Epoch", YLabel: "Training loss"}
		score := figure.Lines{XLabel: "Epoch", YLabel: table.Metric(first.Metric) + " (%)"}
		for _, c := range cells {
			losses, scores := curvesOf(c, g)
			if len(losses) > 0 {
				loss.Series = append(loss.Series, averaged(who(c), losses, 1))
			}
			if len(scores) > 0 {
				score.Series = append(score.Series, averaged(who(c), scores, 100))
			}
		}
		// All test sets share one training.
		if len(loss.Series) > 0 && first.Test == results.Tests(first.Pairing.Data)[0] {
			g.add(loss.Figure("Training loss on "+table.Flagged(first.Dataset, first.Synthetic), caption))
		}
		if len(score.Series) > 0 {
			g.add(score.Figure("Test score by epoch on "+where(first), caption+" The tables give the last epoch."))
		}
	}
}

// curvesOf reads each split's training loss, and its score after each epoch.
func curvesOf(c *results.Cell, g *gallery) (losses, scores [][]float64) {
	for _, curves := range readSides[record.Curves](g, c, record.CurvesSide, splitsPerFigure) {
		if len(curves.Loss) > 0 {
			losses = append(losses, curves.Loss)
		}
		for _, test := range curves.Tests {
			if test.Test == c.Test && test.Metric == c.Metric && len(test.Values) > 0 {
				scores = append(scores, test.Values)
			}
		}
	}
	return losses, scores
}

func (r report) drawROCs(g *gallery) {
	for _, cells := range r.featured(record.ROCSide) {
		if !g.room() {
			return
		}
		chart := figure.Lines{XLabel: "False-accept rate", YLabel: "Verification rate (%)", LogX: true}
		for _, c := range cells {
			for _, roc := range slices.Concat(readSides[[]record.ROC](g, c, record.ROCSide, 1)...) {
				if points := rocPoints(roc); roc.Test == c.Test && len(points) > 0 {
					chart.Series = append(chart.Series, figure.Series{Name: who(c), Points: points})
				}
			}
		}
		if len(chart.Series) > 0 {
			g.add(chart.Figure("ROC on "+where(cells[0]), "The first split that has a result."))
		}
	}
}

// rocPoints returns the points that a logarithmic axis can show.
func rocPoints(roc record.ROC) []figure.Point {
	var points []figure.Point
	for i := range min(len(roc.FalseAccept), len(roc.TrueAccept)) {
		if roc.FalseAccept[i] > 0 {
			points = append(points, figure.Point{X: roc.FalseAccept[i], Y: 100 * roc.TrueAccept[i]})
		}
	}
	return points
}
