package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"repro/datasets"
	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/internal/formats/npy"
	"repro/internal/parallel"
	"repro/internal/seed"
	"repro/reports/results"
	"repro/runner"
	"repro/runner/record"
)

// datasetsPerDraw is how many simulated datasets share one draw of the splits.
const datasetsPerDraw = 25

// simulate returns, for each method, the share of datasets on which its two copies are called different.
func (s scenario) simulate(ctx context.Context, dir string, count int) ([]float64, error) {
	p := s.population()
	if err := atomicfile.Write(filepath.Join(dir, "data.npz"), p.write); err != nil {
		return nil, err
	}
	rates := make([]float64, len(methods))
	for first := 0; first < count; first += datasetsPerDraw {
		described, splits, err := s.draw(ctx, dir, first)
		if err != nil {
			return nil, err
		}
		n := min(datasetsPerDraw, count-first) * len(methods)
		found, problems := make([]bool, n), make([]error, n)
		parallel.For(n, func(i int) {
			rng := seed.Rand(seed.Derive(1, s.name, first, i))
			found[i], problems[i] = s.differ(described, splits, methods[i%len(methods)].twoCopies(rng, p, s))
		})
		for i, err := range problems {
			if err != nil {
				return nil, err
			}
			if found[i] {
				rates[i%len(methods)]++
			}
		}
	}
	for i := range rates {
		rates[i] /= float64(count)
	}
	return rates, nil
}

// population says what each sample belongs to.
type population struct{ labels, subjects, recordings []int }

func (s scenario) verifies() bool { return strings.Contains(s.protocol, "verification") }

func (s scenario) population() (p population) {
	for i := range s.samples {
		subject, recording := i*s.subjects/s.samples, i/s.clips
		label := recording % classes
		if s.verifies() {
			label = subject
		}
		p.labels, p.subjects, p.recordings = append(p.labels, label), append(p.subjects, subject), append(p.recordings, recording)
	}
	return p
}

// write stores the population as a dataset for the protocols to split. No method reads its features.
func (p population) write(w io.Writer) error {
	n, rng := len(p.labels), rand.New(rand.NewPCG(1, 1))
	frames, halves := make([]float64, 4*n), make([]int, n)
	for i := range frames {
		frames[i], halves[i/4] = rng.NormFloat64(), p.subjects[i/4]%2
	}
	archive := npy.NewArchive(w)
	if err := archive.Add("X", npy.FloatBlocks([]int{n, 2, 2}, slices.Chunk(frames, 4))); err != nil {
		return err
	}
	for name, values := range map[string][]int{"y": p.labels, "subject": p.subjects, "recording": p.recordings, "half": halves} {
		if err := archive.Add(name, npy.Ints([]int{n}, values)); err != nil {
			return err
		}
	}
	return archive.Close()
}

// draw plans an experiment with the scenario's protocol, and returns what its manifest says of the dataset, and the splits.
func (s scenario) draw(ctx context.Context, dir string, number int) (record.Dataset, []datasets.Split, error) {
	e, err := experiments.Source{File: "simulation", Dir: dir, Text: fmt.Appendf(nil, `
seed: %d
datasets:
  data:
    path: data.npz
    variable: X
    axes: [sample, frame, feature]
    labels: y
    fields: {subject: subject, recording: recording, half: half}
    group: recording
    subspace: {order: 1}
    protocol: {%s}
models:
  unused: {type: nearest-subspace}
`, number, s.protocol)}.Parse()
	if err != nil {
		return record.Dataset{}, nil, err
	}
	options := runner.Options{Store: record.Open(filepath.Join(dir, "store"))}
	plan, err := runner.NewPlan(ctx, e, options)
	if err != nil {
		return record.Dataset{}, nil, err
	}
	data, err := runner.Open(ctx, e, e.Datasets[0], options)
	if err != nil {
		return record.Dataset{}, nil, err
	}
	splits, err := data.Splits(e.Seed)
	described := plan.Manifest.Datasets[0]
	described.Metrics = []string{cmp.Or(s.metric, described.Metrics[0])}
	return described, splits, err
}

// differ reports whether the report of a run, in which one copy is an ablation of the other, finds a significant difference.
// That counts even where a score is no better than guessing, and the report would draw no conclusion.
func (s scenario) differ(described record.Dataset, splits []datasets.Split, copies [2]learner) (bool, error) {
	run := &record.Manifest{Datasets: []record.Dataset{described}, Rows: []record.Row{{Label: "A"}, {Label: "B", Base: "A"}}}
	store := memory{map[string]*record.Record{}, map[string][]record.Predictions{}}
	for i, row := range run.Rows {
		cell := record.Cell{Row: row.Label, Dataset: described.Label}
		for _, split := range splits {
			key := row.Label + split.Hash
			if copies[i].jitter > 0 {
				key += fmt.Sprint("/", split.Repeat)
			}
			if cell.Keys = append(cell.Keys, key); store.records[key] != nil {
				continue
			}
			test, predictions, err := copies[i].run(described.Task, split)
			if err != nil {
				return false, err
			}
			store.records[key], store.predictions[key] = &record.Record{Tests: []record.Test{test}}, []record.Predictions{predictions}
		}
		run.Cells = append(run.Cells, cell)
	}
	report, err := results.Build(store, run)
	if err != nil {
		return false, err
	}
	a := report.Ablations[0]
	if (a.Significance == nil) != s.untestable {
		return false, fmt.Errorf("a test was due: %t, but the reason against one is %q", !s.untestable, a.Untested)
	}
	return a.Significance != nil && a.Significance.Significant, nil
}

// memory is a store that writes no files.
type memory struct {
	records     map[string]*record.Record
	predictions map[string][]record.Predictions
}

func (m memory) GetAll([]string) map[string]*record.Record { return m.records }

func (m memory) Side(key string, _ record.Side, into any) error {
	*into.(*[]record.Predictions) = m.predictions[key]
	return nil
}
