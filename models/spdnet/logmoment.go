package spdnet

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/lanes"
	"repro/models/internal/sgd"
)

// LogMoment holds the options of a linear softmax on log(M + εI), where M is the mean of xxᵀ over
// a sample's frames. The logarithms are centred, and scaled to a mean squared norm of 1, by the
// training samples. [NewLogMoment] gives the defaults; the zero value is not valid.
type LogMoment struct {
	models.OneView `yaml:",inline"`
	Ridge          float64 `yaml:"ridge" min:"1e-12" max:"1" doc:"ε, as a share of the moment's trace."`
	Training       `yaml:",inline"`
}

// NewLogMoment returns the defaults of the log-moment softmax.
func NewLogMoment() *LogMoment {
	m := &LogMoment{Ridge: 1e-5, Training: sgd.Defaults()}
	m.Rate = 1
	return m
}

// Accepts returns the moment form.
func (*LogMoment) Accepts() []models.Form { return []models.Form{models.Moment} }

// Verifies returns true.
func (*LogMoment) Verifies() bool { return true }

// Check reports data that the model cannot read.
func (m *LogMoment) Check(shape models.Shape) error {
	d, err := side(m.OneView, shape)
	if err != nil {
		return err
	}
	return checkHead(d, shape.Classes)
}

// Memory estimates the bytes of the weights, and of the logarithms of as many test as training samples.
func (m *LogMoment) Memory(shape models.Shape) int64 {
	d, _ := side(m.OneView, shape) // Check reports the error
	columns := m.Copies()*shape.Classes + 2*shape.Samples + min(m.Batch, shape.Samples) + sgd.Chunk
	return 8 * int64(lanes.Packed(d)) * int64(columns)
}

// Fit trains on second moments. The predictor is also a [models.Matcher] and a [models.Embedder],
// both on the centred logarithms.
func (m *LogMoment) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, m, train, labels, classes); err != nil {
		return nil, err
	}
	ridge, choice, trained := m.Ridge, m.OneView, train.Shape(classes)
	logs, err := logarithms(ctx, choice, train, ridge)
	if err != nil {
		return nil, err
	}
	mean, scale := standardization(logs)
	predictor := sgd.Predictor{
		Head: sgd.NewHead(env, len(mean), classes),
		Open: func(ctx context.Context, samples models.Samples) (sgd.Encoder, func(), error) {
			if err := input.Like(ctx, trained, samples); err != nil {
				return nil, nil, err
			}
			logs, err := logarithms(ctx, choice, samples, ridge)
			return &standardized{logs: logs, mean: mean, scale: scale}, func() {}, err
		},
	}
	body := &standardized{logs: logs, mean: mean, scale: scale}
	if err := sgd.NewTrainer(m.Training, body, predictor.Head, labels).Run(ctx, env, predictor); err != nil {
		return nil, err
	}
	return predictor, nil
}

// logarithms returns the packed logarithm of each sample. A run computes each once for all its
// splits and epochs, under the address of the matrix, which the remembered value keeps from reuse.
func logarithms(ctx context.Context, choice models.OneView, samples models.Samples, ridge float64) ([][]float64, error) {
	type remembered struct {
		source *mat.Dense
		log    []float64
	}
	view, err := choice.Pick(samples)
	if err != nil {
		return nil, err
	}
	logs := make([][]float64, len(view.Items))
	return logs, parallel.ForErr(ctx, len(logs), func(i int) error {
		x, address := view.Items[i], ""
		sum, err := trace(x, i)
		if err != nil {
			return err
		}
		if view.Key != "" { // the matrices are a run's, and never change
			address = fmt.Sprintf("%p", x)
		}
		found, err := models.Share(ctx, address, fmt.Sprint("log-moment ", ridge), func() (remembered, int64, error) {
			log, err := logarithm(x, ridge*sum)
			return remembered{x, log}, linalg.Bytes(x) + 8*int64(len(log)), err
		})
		logs[i] = found.log
		return err
	})
}

// logarithm returns log(x + εI), packed. For a matrix of zeros, whose ε is 0, it returns zeros.
func logarithm(x *mat.Dense, epsilon float64) ([]float64, error) {
	d, _ := x.Dims()
	packed := make([]float64, lanes.Packed(d))
	if epsilon == 0 {
		return packed, nil
	}
	values, vectors, err := linalg.Eigen(x)
	if err != nil {
		return nil, err
	}
	// log(λ + ε) = log ε + log(1 + λ/ε), and the second term has a square root.
	for j, value := range values {
		values[j] = math.Sqrt(math.Log1p(max(value, 0) / epsilon))
	}
	vectors.Apply(func(_, j int, entry float64) float64 { return entry * values[j] }, vectors)
	log := linalg.Gram(vectors.T())
	for i := range d {
		log.Set(i, i, log.At(i, i)+math.Log(epsilon))
	}
	sgd.Pack(packed, 1, log.RawMatrix())
	return packed, nil
}

// standardization returns the mean of the rows, and the factor that brings their spread to 1.
func standardization(rows [][]float64) (mean []float64, scale float64) {
	mean = make([]float64, len(rows[0]))
	for _, row := range rows {
		linalg.Axpy(1/float64(len(rows)), row, mean)
	}
	var variance float64
	for _, row := range rows {
		variance += linalg.SquaredDistance(row, mean) / float64(len(rows))
	}
	if variance < 1e-18 { // the samples differ by rounding alone
		return mean, 1
	}
	return mean, 1 / math.Sqrt(variance)
}

// standardized serves features that were computed beforehand.
type standardized struct {
	logs  [][]float64
	mean  []float64
	scale float64

	batch    []int
	features sgd.Matrix
}

// servedRows is the number of features in one task.
const servedRows = 128

// Encode returns the centred and scaled logarithms.
func (b *standardized) Encode(batch []int) sgd.Matrix {
	b.batch = batch
	sgd.Resize(&b.features, len(b.mean), len(batch))
	parallel.Run((len(b.mean)+servedRows-1)/servedRows, b)
	return b.features
}

// Do fills one run of features.
func (b *standardized) Do(task int) {
	first := task * servedRows
	mean := b.mean[first:min(first+servedRows, len(b.mean))]
	for s, index := range b.batch {
		log, out := b.logs[index][first:], b.features.Data[first*len(b.batch)+s:]
		for f, centre := range mean {
			out[f*len(b.batch)] = b.scale * (log[f] - centre)
		}
	}
}
