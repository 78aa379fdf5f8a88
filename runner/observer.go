package runner

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/runner/record"
)

// epochCounter passes a training's progress on, and ends it if it diverges or is cancelled.
type epochCounter struct {
	models.Unobserved
	*attempt
}

func (c epochCounter) Epoch(ctx context.Context, epoch, epochs int, loss float64, _ models.Predictor) error {
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return fmt.Errorf("%w in epoch %d", models.ErrDiverged, epoch)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if listener, ok := c.plan.Options.Progress.(EpochProgress); ok {
		listener.Epoch(c.Trial, epoch, epochs, loss)
	}
	done, trainings := len(c.checkpoint.state.Merits), c.trainings()
	c.progress.Advance(c.Trial, (float64(done)+float64(epoch)/float64(epochs))/float64(trainings))
	return nil
}

// observer writes what a trial's final model reports into the record and its side files.
type observer struct {
	epochCounter
	in input
}

func (a *attempt) observe(in input) observer {
	return observer{epochCounter{attempt: a}, in}
}

func (o observer) Epoch(ctx context.Context, epoch, epochs int, loss float64, now models.Predictor) error {
	if err := o.epochCounter.Epoch(ctx, epoch, epochs, loss, now); err != nil {
		return err
	}
	curves := &o.checkpoint.state.Curves
	// Cutting at the epoch keeps the curves right even if a model starts over instead of resuming.
	extend := func(values []float64, value float64) []float64 {
		return append(values[:min(len(values), max(epoch-1, 0))], value)
	}
	curves.Loss = extend(curves.Loss, loss)
	if o.identity.Curves && now != nil {
		m, err := o.mark(ctx, now, o.in)
		if err != nil {
			return err
		}
		next := 0
		for _, test := range m.tests {
			for _, metric := range slices.Sorted(maps.Keys(test.Scores)) {
				if next == len(curves.Tests) {
					curves.Tests = append(curves.Tests, record.TestCurve{Test: test.Name, Metric: metric})
				}
				curves.Tests[next].Values = extend(curves.Tests[next].Values, test.Scores[metric])
				next++
			}
		}
	}
	return nil
}

func (o observer) Stopped(reason models.Stop, iterations int) {
	o.record.Stop, o.record.Iterations = string(reason), iterations
}

func (o observer) Note(text string) {
	if !slices.Contains(o.record.Notes, text) {
		o.record.Notes = append(o.record.Notes, text)
	}
}

func (o observer) Meaningless(reason string) { o.record.Meaningless = reason }

func (o observer) Affinity(graph func() *mat.Dense) {
	if o.split.Repeat == 0 && len(o.in.Tests) > 0 {
		o.sides[record.AffinitySide] = picture(graph(), o.in.Tests[0].Labels)
	}
}

const pictureSize = 160

// picture sorts a graph by class and averages it down. It leaves the diagonal out,
// and saturates the strongest hundredth, since either would outshine the structure.
func picture(graph *mat.Dense, labels []int) record.Affinity {
	n := len(labels)
	size := min(n, pictureSize)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return labels[a] - labels[b] })
	pixel, samplesIn := make([]int, n), make([]float64, size)
	for rank, sample := range order {
		pixel[sample] = rank * size / n
		samplesIn[pixel[sample]]++
	}
	means := make([]float64, size*size)
	for i := range n {
		row := means[pixel[i]*size:][:size]
		for j, weight := range graph.RawRowView(i) {
			if i != j {
				row[pixel[j]] += math.Abs(weight)
			}
		}
	}
	var positive []float64
	for i := range means {
		if means[i] /= samplesIn[i/size] * samplesIn[i%size]; means[i] > 0 {
			positive = append(positive, means[i])
		}
	}
	levels := make([]byte, len(means))
	if len(positive) > 0 {
		brightest := leastOfLargest(positive, len(positive)-len(positive)*99/100)
		for i, mean := range means {
			levels[i] = byte(255 * min(1, mean/brightest))
		}
	}
	return record.Affinity{Size: size, Levels: levels}
}

// leastOfLargest returns the least of the count largest values, without sorting the rest. It overwrites values.
func leastOfLargest(values []float64, count int) float64 {
	largest := values[:count]
	slices.Sort(largest)
	for _, x := range values[count:] {
		if x > largest[0] {
			above, _ := slices.BinarySearch(largest, x)
			copy(largest, largest[1:above])
			largest[above-1] = x
		}
	}
	return largest[0]
}
