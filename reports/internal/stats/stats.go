// Package stats holds the statistical rules of reports: paired tests over samples, seeds and
// splits, and the margin within which a score reproduces a published one.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Level is the two-sided significance level of every test and interval.
const Level = 0.05

// Noise is the size below which a difference of scores is taken for rounding.
const Noise = 1e-9

// MeanStd returns the mean and sample deviation of at least one value. A single one has deviation 0.
func MeanStd(values []float64) (mean, std float64) {
	if len(values) == 1 {
		return values[0], 0
	}
	mean, variance := stat.MeanVariance(values, nil)
	return mean, math.Sqrt(max(variance, 0))
}

// critical returns the value that |t| exceeds with the given probability.
func critical(level, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - level/2)
}
