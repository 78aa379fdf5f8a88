package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"repro/datasets"
	"repro/internal/metrics"
	"repro/models"
	"repro/runner/internal/feed"
	"repro/runner/record"
)

// marks is what scoring a predictor on each test set gives.
type marks struct {
	tests       []record.Test
	predictions []record.Predictions
	rocs        []record.ROC
}

func fit(ctx context.Context, model models.Classifier, env models.Env, in input) (models.Predictor, error) {
	return model.Fit(ctx, env, feed.Unlabelled(in.Train, in.form), in.Train.Labels, in.Classes)
}

func (a *attempt) trainAndScore(ctx context.Context, model models.Classifier, env models.Env, in input) error {
	predictor, err := fit(ctx, model, env, in)
	if err != nil {
		return err
	}
	m, err := a.mark(ctx, predictor, in)
	if err != nil {
		return err
	}
	a.trained, a.form, a.record.Tests = predictor, in.form, m.tests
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
		var scores map[string]float64
		if a.column.Spec.Task() == metrics.VerificationTask {
			roc, err := verify(ctx, predictor, test, in.form)
			if err != nil {
				return m, err
			}
			scores = roc.Scores(a.column.Spec.Protocol.FalseAcceptRate())
			thin := roc.Thin()
			m.rocs = append(m.rocs, record.ROC{Test: test.Name, FalseAccept: thin.FalseAccept, TrueAccept: thin.TrueAccept})
		} else {
			predicted, err := predictor.Predict(ctx, feed.Unlabelled(test, in.form))
			if err == nil {
				err = checkAnswers(predicted, len(test.Labels), in.Classes)
			}
			if err != nil {
				return m, err
			}
			scores = metrics.Classification(test.Labels, predicted)
			m.predictions = append(m.predictions, record.Predictions{Test: test.Name, Truth: test.Labels, Predicted: predicted})
		}
		m.tests = append(m.tests, record.Test{Name: test.Name, Scores: scores})
	}
	return m, nil
}

func verify(ctx context.Context, predictor models.Predictor, test datasets.Set, form models.Form) (metrics.ROC, error) {
	matcher, ok := predictor.(models.Matcher)
	if !ok {
		return metrics.ROC{}, errors.New("the trained model cannot compare samples")
	}
	similarity, err := matcher.Match(ctx, feed.Unlabelled(test, form))
	if err != nil {
		return metrics.ROC{}, err
	}
	if rows, cols := similarity.Dims(); rows != len(test.Labels) || cols != rows {
		return metrics.ROC{}, fmt.Errorf("the model gave %d×%d similarities for %d samples", rows, cols, len(test.Labels))
	}
	return metrics.NewROC(test.Labels, similarity)
}

func cluster(ctx context.Context, model models.Clusterer, env models.Env, in input) ([]int, error) {
	samples := feed.Unlabelled(in.Tests[0], in.form)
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
	a.sides[record.PredictionsSide] = []record.Predictions{{Truth: truth, Predicted: metrics.Rename(truth, clusters, len(a.column.data.Classes()))}}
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
