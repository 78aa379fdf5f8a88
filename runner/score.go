package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"repro/datasets"
	"repro/internal/metrics"
	"repro/models"
	"repro/runner/record"
)

// marks is what scoring a predictor on each test set gives.
type marks struct {
	tests       []record.Test
	predictions []record.Predictions
	rocs        []record.ROC
}

func (a *attempt) fit(ctx context.Context, c choice, env models.Env, split datasets.Split, in input) (_ models.Predictor, err error) {
	model := c.Options.(models.Classifier)
	if wantsOrigins(model) {
		if env.Origins, err = a.origins(ctx, c, split, in); err != nil {
			return nil, err
		}
	}
	if onePass, ok := model.(models.OnePass); ok {
		_, isFinal := env.Observer.(observer)
		exam := models.Exam{Match: a.column.Spec.Task() == metrics.VerificationTask, EveryEpoch: isFinal && a.identity.Curves}
		for _, test := range in.Tests {
			exam.Sets = append(exam.Sets, test.Samples)
		}
		return onePass.FitFor(ctx, env, in.Train.Samples, in.Train.Labels, in.Classes, exam)
	}
	return model.Fit(ctx, env, in.Train.Samples, in.Train.Labels, in.Classes)
}

func (a *attempt) trainAndScore(ctx context.Context, env models.Env, in input) error {
	predictor, err := a.fit(ctx, a.chosen, env, a.split, in)
	if err != nil {
		return err
	}
	a.trained, a.form = predictor, in.form
	m, err := a.mark(ctx, predictor, in)
	if err != nil {
		return err
	}
	a.record.Tests = m.tests
	if m.predictions != nil {
		a.sides[record.PredictionsSide] = m.predictions
	}
	if m.rocs != nil {
		a.sides[record.ROCSide] = m.rocs
	}
	if curves := a.checkpoint.state.Curves; len(curves.Loss) > 0 {
		a.sides[record.CurvesSide] = curves
		noteBestEpochs(a.record.Tests, curves.Tests)
	}
	return nil
}

func (a *attempt) mark(ctx context.Context, predictor models.Predictor, in input) (marks, error) {
	var m marks
	for _, test := range in.Tests {
		scored := record.Test{Name: test.Name}
		if a.column.Spec.Task() == metrics.VerificationTask {
			pairs, err := verify(ctx, predictor, test)
			if err != nil {
				return m, err
			}
			roc, falseAccept := pairs.ROC(), a.column.Spec.Protocol.FalseAcceptRate()
			scored.Scores = roc.Scores(falseAccept)
			if a.trained != nil { // no test rests on an epoch or a candidate
				scored.LeftOut = pairs.LeftOut(falseAccept)
			}
			thin := roc.Thin()
			m.rocs = append(m.rocs, record.ROC{Test: test.Name, FalseAccept: thin.FalseAccept, TrueAccept: thin.TrueAccept})
		} else {
			predicted, err := predictor.Predict(ctx, test.Samples)
			if err == nil {
				err = checkAnswers(predicted, len(test.Labels), in.Classes)
			}
			if err != nil {
				return m, err
			}
			scored.Scores = metrics.Classification(test.Labels, predicted)
			m.predictions = append(m.predictions, record.Predictions{Test: test.Name, Truth: test.Labels, Predicted: predicted, Samples: test.Indices})
		}
		m.tests = append(m.tests, scored)
	}
	return m, nil
}

func verify(ctx context.Context, predictor models.Predictor, test datasets.Set) (*metrics.Pairs, error) {
	matcher, ok := predictor.(models.Matcher)
	if !ok {
		return nil, errors.New("the trained model cannot compare samples")
	}
	similarity, err := matcher.Match(ctx, test.Samples)
	if err != nil {
		return nil, err
	}
	if rows, cols := similarity.Dims(); rows != len(test.Labels) || cols != rows {
		return nil, fmt.Errorf("the model gave %d×%d similarities for %d samples", rows, cols, len(test.Labels))
	}
	return metrics.NewPairs(test.Labels, similarity)
}

func cluster(ctx context.Context, model models.Clusterer, env models.Env, in input) ([]int, error) {
	samples := in.Tests[0].Samples
	clusters, err := model.Cluster(ctx, env, samples, in.Classes)
	if err != nil {
		return nil, err
	}
	return clusters, checkAnswers(clusters, samples.Len(), 0)
}

func (a *attempt) clusterAndScore(ctx context.Context, model models.Clusterer, env models.Env, in input) error {
	clusters, err := cluster(ctx, model, env, in)
	if err != nil {
		return err
	}
	truth := in.Tests[0].Labels
	a.record.Tests = []record.Test{{Scores: metrics.Clustering(truth, clusters)}}
	renamed := metrics.Rename(truth, clusters, len(a.column.data.Classes()))
	a.sides[record.PredictionsSide] = []record.Predictions{{Truth: truth, Predicted: renamed, Samples: in.Tests[0].Indices}}
	return nil
}

// checkAnswers refuses labels that cannot be scored. With no classes, any non-negative label will do.
func checkAnswers(labels []int, samples, classes int) error {
	if len(labels) != samples {
		return fmt.Errorf("the model gave %d labels for %d samples", len(labels), samples)
	}
	for _, label := range labels {
		if label < 0 || classes > 0 && label >= classes {
			return fmt.Errorf("the model gave the label %d, which is out of range", label)
		}
	}
	return nil
}

func noteBestEpochs(tests []record.Test, curves []record.TestCurve) {
	for _, curve := range curves {
		test := &tests[slices.IndexFunc(tests, func(t record.Test) bool { return t.Name == curve.Test })]
		if test.Best == nil {
			test.Best = map[string]float64{}
		}
		test.Best[curve.Metric] = slices.Max(curve.Values)
		if metric, _ := metrics.Lookup(curve.Metric); metric.LowerIsBetter {
			test.Best[curve.Metric] = slices.Min(curve.Values)
		}
	}
}
