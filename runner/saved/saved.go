// Package saved reads and writes trained models together with the preparation of their
// data, so that they can classify or embed new files. docs/formats.md describes the file.
package saved

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/models"
	"repro/runner/record"
)

const (
	// Version 2 added to the recipe what a reader of version 1 would pass over, such as steps.
	version       = 2
	aboutEntry    = "model.json"
	weightsEntry  = "weights.npz"
	maxAboutBytes = 256 << 20
)

// About is all of a saved model but its weights.
type About struct {
	Version int             `json:"version"`
	Model   record.Model    `json:"model"`
	Tuned   json.RawMessage `json:"tuned,omitempty"`
	Build   record.Build    `json:"build"`
	// Classes names the predictor's labels. It is empty for a model trained for verification.
	Classes []string         `json:"classes,omitempty"`
	Form    models.Form      `json:"form"`
	Recipe  *datasets.Recipe `json:"recipe"`
}

// Model is a trained model that has been read from a file.
type Model struct {
	About
	// Predictor works on samples that are already prepared.
	Predictor models.Predictor
}

// Write stores a predictor and its description as a zip archive.
func Write(w io.Writer, about About, predictor models.Saver) error {
	about.Version = version
	archive := zip.NewWriter(w)
	entry, err := archive.Create(aboutEntry)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(entry).Encode(about); err != nil {
		return err
	}
	if entry, err = archive.CreateHeader(&zip.FileHeader{Name: weightsEntry, Method: zip.Store}); err != nil {
		return err
	}
	if err := predictor.Save(entry); err != nil {
		return err
	}
	return archive.Close()
}

// Open reads a file that [Write] made. The model's type must be registered.
func Open(path string) (*Model, error) {
	m, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the saved model %s: %w", path, err)
	}
	return m, nil
}

func open(path string) (*Model, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	about, err := archive.Open(aboutEntry)
	if err != nil {
		return nil, err
	}
	m := new(Model)
	if err := json.NewDecoder(io.LimitReader(about, maxAboutBytes)).Decode(&m.About); err != nil {
		return nil, err
	}
	kind, _ := models.Lookup(m.Model.Type)
	switch {
	case m.Version > version:
		return nil, fmt.Errorf("it has format version %d, and this build reads up to %d: upgrade repro", m.Version, version)
	case kind.Load == nil:
		return nil, fmt.Errorf("this build cannot load the model type %q", m.Model.Type)
	case m.Recipe == nil:
		return nil, errors.New("it does not say how to prepare samples")
	}
	weights, err := archive.Open(weightsEntry)
	if err != nil {
		return nil, err
	}
	m.Predictor, err = kind.Load(weights)
	return m, err
}

// Classify names the class of each sample in a file, folder or archive.
// The pattern is like a dataset's `files`, and may be empty.
func (m *Model) Classify(ctx context.Context, path, pattern string) (samples, classes []string, err error) {
	if len(m.Classes) == 0 {
		return nil, nil, errors.New("this model was trained for verification, so it can only embed")
	}
	samples, prepared, err := m.Recipe.Read(ctx, path, pattern, m.Form)
	if err != nil {
		return nil, nil, err
	}
	labels, err := m.Predictor.Predict(ctx, prepared)
	for _, label := range labels {
		if label >= len(m.Classes) {
			return nil, nil, errors.New("the saved model has more outputs than class names")
		}
		classes = append(classes, m.Classes[label])
	}
	return samples, classes, err
}

// Embed returns a row of features for each sample, found as by [Model.Classify].
func (m *Model) Embed(ctx context.Context, path, pattern string) (samples []string, features *mat.Dense, err error) {
	embedder, ok := m.Predictor.(models.Embedder)
	if !ok {
		return nil, nil, fmt.Errorf("a %s model cannot embed", m.Model.Type)
	}
	samples, prepared, err := m.Recipe.Read(ctx, path, pattern, m.Form)
	if err != nil {
		return nil, nil, err
	}
	features, err = embedder.Embed(ctx, prepared)
	return samples, features, err
}
