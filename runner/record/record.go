// Package record holds what runs leave behind: a record for each trial, a manifest for
// each run, and the folder that stores them. docs/formats.md describes the files.
//
// A [Record] is filed under a [Key] that hashes its trial and its code, so equal work is done only once.
// Large parts, such as predictions, are in side files beside it. A [Manifest] holds no score: it lays out
// a run's table, and lists the keys of each cell. A [Store] reads and writes both, and [Store.PlanPruning]
// finds those that are no longer needed.
package record

import (
	"encoding/json"
	"time"
)

// Version is the version of the record and manifest formats that this build writes.
const Version = 2

// Record is the immutable result of one trial: one model, with resolved options,
// on one split of one dataset. Failed trials have none.
type Record struct {
	Version int   `json:"version"`
	Trial   Trial `json:"trial"`
	// Code hashes the source that the trial ran, the compiler, the libraries and the kind of arithmetic.
	// It is empty in version 1, where the hash of the whole executable stood for it.
	Code string `json:"code,omitempty"`
	// Run and Reads are set for an outside program: the ID of the run that made the record, and what the program read.
	Run   string `json:"run,omitempty"`
	Reads *Reads `json:"reads,omitempty"`
	// Build and Processor say what made the record. They are no part of its key.
	Build     Build  `json:"build"`
	Processor string `json:"processor,omitempty"`
	// Tests holds the scores on each test set of the split.
	Tests []Test `json:"tests"`
	// Tuned holds the options that `tune` chose.
	Tuned json.RawMessage `json:"tuned,omitempty"`
	// Stop says why an iterative solver ended, after that many Iterations.
	Stop       string   `json:"stop,omitempty"`
	Iterations int      `json:"iterations,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	// Meaningless, if not empty, is the model's own reason why its scores tell nothing about the method.
	Meaningless string `json:"meaningless,omitempty"`
	// Sides names the side files that were stored with the record.
	Sides    []Side    `json:"sides,omitempty"`
	Finished time.Time `json:"finished"`
	Seconds  float64   `json:"seconds"`
}

// Trial is everything but the code that decides a trial's result.
type Trial struct {
	Model Model `json:"model"`
	// Data hashes the content of every file read and how it is prepared.
	Data string `json:"data"`
	// Split hashes which samples train and test, and how they are scored.
	Split string `json:"split"`
	Seed  uint64 `json:"seed,string"`
	// Origins hashes the samples' fields and the validation share, if the model is told them.
	Origins string `json:"origins,omitempty"`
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
	// Source hashes the files that the experiment names for the model to run, if any.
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
	// LeftOut holds, in verification, each score without each of up to 20 groups of the test subjects.
	// It shows how far the score rests on who happened to be tested.
	LeftOut map[string][]float64 `json:"left_out,omitempty"`
}
