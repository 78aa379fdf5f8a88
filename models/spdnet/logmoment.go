package spdnet

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/linalg/lanes"
	"repro/internal/parallel"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/solver"
	"repro/nn"
	"repro/nn/graph"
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
	m := &LogMoment{Ridge: 1e-5, Training: nn.DefaultTraining()}
	m.Rate = 1
	return m
}

// Accepts returns the moment form.
func (*LogMoment) Accepts() []models.Form { return []models.Form{models.Moment} }

// Verifies returns true.
func (*LogMoment) Verifies() bool { return true }

// network returns the softmax, and the shape of the logarithms that it reads.
func (m *LogMoment) network(shape models.Shape, first *standardize) (*nn.Network, models.Shape, error) {
	view, err := m.PickShape(shape)
	if err == nil && view.Rows != view.Cols {
		err = fmt.Errorf("a sample of form %s must be square, not %d×%d", shape.Form, view.Rows, view.Cols)
	}
	n := nn.New(first, &nn.Linear{})
	n.Training = m.Training
	shape.Form, shape.Views = models.Vector, []models.ViewShape{{Rows: lanes.Packed(view.Rows), Cols: 1}}
	return n, shape, err
}

// Check reports data that the model cannot read.
func (m *LogMoment) Check(shape models.Shape) error {
	n, logs, err := m.network(shape, new(standardize))
	if err != nil {
		return err
	}
	return n.Check(logs)
}

// Memory estimates the bytes of the softmax, and of the logarithms of as many test as training samples.
func (m *LogMoment) Memory(shape models.Shape) int64 {
	n, logs, _ := m.network(shape, new(standardize)) // Check reports the error
	return n.Memory(logs) + 16*int64(shape.Samples)*int64(logs.Views[0].Rows)
}

// Fit trains on second moments. The predictor is also a [models.Matcher] and a [models.Embedder],
// both on the centred logarithms.
func (m *LogMoment) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	if err := input.Training(ctx, m, train, labels, classes); err != nil {
		return nil, err
	}
	p := &logPredictor{reader: input.Reader{OneView: m.OneView, Trained: train.Shape(classes)}, ridge: m.Ridge}
	logs, err := p.logarithms(ctx, train)
	if err != nil {
		return nil, err
	}
	n, shape, _ := m.network(p.reader.Trained, standardization(logs.Views[0].Items)) // Check has passed
	if p.softmax, err = n.Start(ctx, env, shape); err != nil {
		return nil, err
	}
	trainer, err := p.softmax.Trainer(ctx, logs, labels)
	if err != nil {
		return nil, err
	}
	return nn.AsPredictor(p, trainer.Run(ctx, env, p))
}

// logPredictor hands the logarithms of samples to the softmax.
type logPredictor struct {
	reader  input.Reader
	ridge   float64
	softmax *nn.Trained
}

func onLogarithms[T any](ctx context.Context, p *logPredictor, samples models.Samples, use func(context.Context, models.Samples) (T, error)) (result T, err error) {
	logs, err := p.logarithms(ctx, samples)
	if err != nil {
		return result, err
	}
	return use(ctx, logs)
}

func (p *logPredictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	return onLogarithms(ctx, p, samples, p.softmax.Predict)
}

func (p *logPredictor) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return onLogarithms(ctx, p, samples, p.softmax.Embed)
}

func (p *logPredictor) Match(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	return onLogarithms(ctx, p, samples, p.softmax.Match)
}

// logarithms returns the packed logarithm of each sample, as a vector. A run computes each once for all its
// splits and epochs, under the address of the matrix, which the remembered value keeps from reuse.
func (p *logPredictor) logarithms(ctx context.Context, samples models.Samples) (models.Samples, error) {
	type remembered struct{ source, log *mat.Dense }
	items, err := p.reader.Items(ctx, samples)
	if err != nil {
		return samples, err
	}
	logs, stage := models.View{Items: make([]*mat.Dense, len(items))}, fmt.Sprint("log-moment ", p.ridge)
	if view, _ := p.reader.Pick(samples); view.Key != "" {
		logs.Key = view.Key + "/" + stage
	}
	return models.Samples{Form: models.Vector, Views: []models.View{logs}}, parallel.ForErr(ctx, len(items), func(i int) error {
		x, address := items[i], ""
		if err := nn.CheckSemidefinite(x, i); err != nil {
			return err
		}
		if logs.Key != "" { // the matrices are a run's, and never change
			address = fmt.Sprintf("%p", x)
		}
		found, err := models.Share(ctx, address, stage, func() (remembered, int64, error) {
			log := mat.NewDense(lanes.Packed(x.RawMatrix().Rows), 1, nil)
			return remembered{x, log}, linalg.Bytes(x) + linalg.Bytes(log), solver.PackLogarithm(log.RawMatrix().Data, x, p.ridge*mat.Trace(x))
		})
		logs.Items[i] = found.log
		return err
	})
}

// standardize is the layer that centres and scales the logarithms.
type standardize struct {
	mean  []float64
	scale float64
}

// standardization finds the mean of the vectors, and the factor that brings their spread to 1.
func standardization(vectors []*mat.Dense) *standardize {
	l, share := &standardize{make([]float64, vectors[0].RawMatrix().Rows), 1}, 1/float64(len(vectors))
	for _, vector := range vectors {
		linalg.Axpy(share, vector.RawMatrix().Data, l.mean)
	}
	var variance float64
	for _, vector := range vectors {
		variance += share * linalg.SquaredDistance(vector.RawMatrix().Data, l.mean)
	}
	if variance >= 1e-18 { // or else the samples differ by rounding alone
		l.scale = 1 / math.Sqrt(variance)
	}
	return l
}

func (l *standardize) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	mean := s.Graph().Constant(graph.Matrices(1, x.Shape().Rows, 1), l.mean)
	return nn.Features{Node: x.Tensor().Mix(l.scale, mean, -l.scale)}, nil
}
