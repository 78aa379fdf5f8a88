package regression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	formatName    = "repro-baseline"
	formatVersion = 1
	// largestFile is far beyond the baseline of a million trials.
	largestFile = 256 << 20
)

// baselineFile is the JSON form of a baseline.
type baselineFile struct {
	Format     string         `json:"format"`
	Version    int            `json:"version"`
	Experiment string         `json:"experiment"`
	Seed       uint64         `json:"seed,string"`
	Datasets   []datasetEntry `json:"datasets"`
	Models     []modelEntry   `json:"models"`
	Cells      []cellEntry    `json:"cells"`
}

type datasetEntry struct {
	Dataset string   `json:"dataset"`
	Data    string   `json:"data"`
	Splits  []string `json:"splits"`
}

type modelEntry struct {
	Dataset string          `json:"dataset"`
	Model   string          `json:"model"`
	Type    string          `json:"type"`
	Options json.RawMessage `json:"options,omitempty"`
	Tune    json.RawMessage `json:"tune,omitempty"`
	Source  string          `json:"source,omitempty"`
}

type cellEntry struct {
	Place
	Values []score `json:"values"`
}

// score is a fraction. It refuses null, which would be read as a 0 that any run beats.
type score float64

func (s *score) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.Abs(value) > 1.5 {
		return fmt.Errorf("the score %.20q is not a fraction such as 0.95", text)
	}
	*s = score(value)
	return nil
}

// Write writes the baseline as JSON, with one line for each dataset, model and cell.
func (b *Baseline) Write(w io.Writer) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  \"format\": %q,\n  \"version\": %d,\n  \"experiment\": ", formatName, formatVersion)
	err := writeCompact(&out, b.file.Experiment)
	fmt.Fprintf(&out, ",\n  \"seed\": \"%d\"", b.file.Seed)
	err = errors.Join(err,
		writeLines(&out, "datasets", b.file.Datasets), writeLines(&out, "models", b.file.Models), writeLines(&out, "cells", b.file.Cells))
	if err != nil {
		return err
	}
	out.WriteString("\n}\n")
	_, err = out.WriteTo(w)
	return err
}

func writeLines[T any](out *bytes.Buffer, key string, entries []T) error {
	fmt.Fprintf(out, ",\n  %q: [", key)
	for i, entry := range entries {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		if err := writeCompact(out, entry); err != nil {
			return err
		}
	}
	out.WriteString("\n  ]")
	return nil
}

func writeCompact(out *bytes.Buffer, value any) error {
	line, err := json.Marshal(value)
	out.Write(line)
	return err
}

// IsBaseline reports whether a file starts as a baseline of any version does.
func IsBaseline(start []byte) bool {
	return regexp.MustCompile(`^\{(?s:.*)"format":\s*"` + formatName + `"`).Match(start)
}

// ReadBaseline reads what [Baseline.Write] wrote, in this or any earlier version.
func ReadBaseline(r io.Reader) (*Baseline, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), largestFile+1))
	if err != nil {
		return nil, err
	}
	b, err := parseBaseline(text)
	if err != nil {
		return nil, fmt.Errorf("not a usable baseline: %w; `repro baseline` writes one", err)
	}
	return b, nil
}

func parseBaseline(text []byte) (*Baseline, error) {
	if len(text) > largestFile {
		return nil, fmt.Errorf("it is larger than %d MiB", largestFile>>20)
	}
	// The version comes first, since a later one may give the other keys new shapes.
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
		}
		return nil, err
	}
	switch {
	case head.Format != formatName:
		return nil, fmt.Errorf("its \"format\" is not %q", formatName)
	case head.Version != formatVersion:
		return nil, fmt.Errorf("it has version %d, and this program reads version %d, so use a newer program or replace the file", head.Version, formatVersion)
	}
	var file baselineFile
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	b := indexed(file)
	return b, b.validate()
}

func (b *Baseline) validate() error {
	switch {
	case len(b.file.Cells) == 0:
		return errors.New("it has no cells")
	case len(b.datasets) != len(b.file.Datasets) || len(b.models) != len(b.file.Models) || len(b.cells) != len(b.file.Cells):
		return errors.New("it lists a dataset, model or cell twice, as a bad merge would")
	}
	for _, cell := range b.file.Cells {
		splits := len(b.datasets[cell.Dataset].Splits)
		if _, ok := b.models[cell.pairing()]; !ok {
			return fmt.Errorf("%q on %q is not among its models", cell.Model, cell.Dataset)
		}
		if len(cell.Values) != splits || splits == 0 {
			return fmt.Errorf("%q on %q has %d values for %d splits", cell.Model, cell.Dataset, len(cell.Values), splits)
		}
	}
	return nil
}
