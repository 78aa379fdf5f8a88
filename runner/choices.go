package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/datasets"
	"repro/experiments"
	"repro/models"
)

// choice is a setting that a trial may end up with: the model's options, and the data as one candidate prepares it.
// A trial has one choice, unless its model or its dataset is tuned.
type choice struct {
	// Params holds what is tuned. A dataset's keys start with "dataset.".
	experiments.Candidate
	column *column
}

// settings returns the tuned values by key.
func (c choice) settings() map[string]any {
	settings := map[string]any{}
	for _, param := range c.Params {
		settings[param.Key] = param.Value
	}
	return settings
}

// openCandidates opens the column once for each setting of its tuned options.
func (p *Plan) openCandidates(ctx context.Context, c *column) error {
	for _, candidate := range c.Candidates {
		d := c.Dataset
		d.Spec, d.Params, d.Candidates, d.Optional = candidate.Spec, candidate.Params, nil, false
		prepared, err := p.openColumn(ctx, d)
		if err == nil && !c.sameSamples(prepared) {
			err = d.Place.Blame(errors.New("tune: the candidates must have the same samples, classes and splits; sweep this option instead"))
		}
		if err != nil {
			return fmt.Errorf("%w (with %s)", err, experiments.Candidate{Params: candidate.Params})
		}
		c.candidates = append(c.candidates, prepared)
	}
	return nil
}

func (c *column) sameSamples(other *column) bool {
	return slices.Equal(c.data.Names(), other.data.Names()) && slices.Equal(c.data.Classes(), other.data.Classes()) &&
		slices.EqualFunc(c.splits, other.splits, func(a, b datasets.Split) bool { return a.Hash == b.Hash })
}

// hash identifies the data of all the column's candidates.
func (c *column) hash() string {
	if len(c.candidates) == 0 {
		return c.data.Hash()
	}
	var hashes strings.Builder
	for _, candidate := range c.candidates {
		hashes.WriteString(candidate.data.Hash())
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(hashes.String())))
}

// choicesFor lists the combinations of the column's candidates and a model's.
func (c *column) choicesFor(model *experiments.Model) []choice {
	ofModel := model.Candidates
	if len(ofModel) == 0 {
		ofModel = []experiments.Candidate{{Options: model.Options}}
	}
	var choices []choice
	prepared := c.distinctFor(ofModel)
	for _, data := range prepared {
		var ofData []experiments.Param
		for _, param := range data.Params {
			if len(prepared) > 1 {
				ofData = append(ofData, experiments.Param{Key: "dataset." + param.Key, Value: param.Value})
			}
		}
		for _, candidate := range ofModel {
			candidate.Params = slices.Concat(ofData, candidate.Params)
			choices = append(choices, choice{candidate, data})
		}
	}
	return choices
}

// distinctFor returns the column's candidates that a model can tell apart. One that takes no subspaces never sees their order.
func (c *column) distinctFor(ofModel []experiments.Candidate) []*column {
	if len(c.candidates) == 0 {
		return []*column{c}
	}
	var distinct []*column
	seen := map[string]bool{}
	for _, data := range c.candidates {
		spec := data.Spec
		takesSubspaces := slices.ContainsFunc(ofModel, func(candidate experiments.Candidate) bool {
			form, _ := data.suit(candidate.Options)
			return form == models.Subspace
		})
		if !takesSubspaces {
			spec.Subspace.Order, spec.Subspace.Orders = 0, nil
		}
		if key := string(toJSON(spec)); !seen[key] {
			seen[key], distinct = true, append(distinct, data)
		}
	}
	return distinct
}
