// Package record holds what runs leave behind: a record for each trial, a manifest for
// each run, and the folder that stores them. docs/formats.md describes the files.
package record

import (
	"encoding/json"
	"time"
)

// Version is the version of the record and manifest formats that this build writes.
const Version = 1

// Record is the immutable result of one trial: one model, with resolved options,
// on one split of one dataset. Failed trials have none.
type Record struct {
	Version int   `json:"version"`
	Trial   Trial `json:"trial"`
	Build   Build `json:"build"`
	// Tests holds the scores on each test set of the split.
	Tests []Test `json:"tests"`
	// Tuned holds the options that `tune` chose.
	Tuned json.RawMessage `json:"tuned,omitempty"`
	// Stop says why an iterative solver ended, after that many Iterations.
	Stop       string   `json:"stop,omitempty"`
	Iterations int      `json:"iterations,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	// Sides names the side files that were stored with the record.
	Sides    []Side    `json:"sides,omitempty"`
	Finished time.Time `json:"finished"`
	Seconds  float64   `json:"seconds"`
}

// Trial is everything but the build that decides a trial's result.
type Trial struct {
	Model Model `json:"model"`
	// Data hashes the content of every file read and how it is prepared.
	Data string `json:"data"`
	// Split hashes which samples train and test, and how they are scored.
	Split string `json:"split"`
	Seed  uint64 `json:"seed,string"`
	// Curves says that the test sets are scored after every epoch.
	Curves bool `json:"curves,omitempty"`
}

// Model is a method with every option resolved.
type Model struct {
	Type string `json:"type"`
	// Options is a JSON object with the experiment file's keys, defaults included.
	Options json.RawMessage `json:"options"`
	// Tune lists the candidates, if options are chosen within the trial.
	Tune json.RawMessage `json:"tune,omitempty"`
	// Source hashes the files that the model runs, if any.
	Source string `json:"source,omitempty"`
}

// Build identifies a program.
type Build struct {
	// ID hashes the executable.
	ID       string `json:"id"`
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Modified bool   `json:"modified,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Test is the outcome on one test set. Scores are fractions, by metric name, and cover
// every metric of the task, so that asking for another one runs nothing.
type Test struct {
	// Name is empty if the split has a single test set.
	Name   string             `json:"name,omitempty"`
	Scores map[string]float64 `json:"scores"`
	// Best holds each score's best value over the epochs, if Trial.Curves is set. It is optimistic.
	Best map[string]float64 `json:"best,omitempty"`
}
