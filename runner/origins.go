package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"repro/datasets"
	"repro/datasets/spec"
	"repro/models"
)

func wantsOrigins(model models.Model) bool {
	curious, ok := model.(models.Curious)
	return ok && curious.WantsOrigins()
}

// origins describes the items that train in a split.
func (t *Trial) origins(ctx context.Context, c choice, split datasets.Split, in input) (*models.Origins, error) {
	data, items, n := c.column.data, in.Train.Indices, len(in.Train.Indices)
	o := &models.Origins{Groups: make([]int, n), Fields: map[string][]string{}, Validation: make([]bool, n)}
	// The dataset's own numbers follow its files, so their gaps would tell how many test samples each class has.
	groups, renumbered := data.Groups(), map[int]int{}
	for i, sample := range items {
		if _, seen := renumbered[groups[sample]]; !seen {
			renumbered[groups[sample]] = len(renumbered)
		}
		o.Groups[i] = renumbered[groups[sample]]
		for name, value := range data.Fields(sample) {
			if o.Fields[name] == nil {
				o.Fields[name] = make([]string, n)
			}
			o.Fields[name][i] = value
		}
	}
	delete(o.Fields, spec.FieldLabel)

	inner, err := t.validationOf(split)
	if err != nil {
		return o, nil // A model that wants no validation must still run on data that is too small for one.
	}
	if !slices.Contains(split.Train, inner.Tests[0].Samples[0]) {
		prepared, err := data.Prepare(ctx, inner, in.form)
		if err != nil {
			return nil, err
		}
		o.SetAside, o.SetAsideLabels = prepared.Tests[0].Samples, prepared.Tests[0].Labels
		return o, nil
	}
	training := slices.Sorted(slices.Values(inner.Train))
	for i, sample := range items {
		_, trains := slices.BinarySearch(training, sample)
		o.Validation[i] = !trains
	}
	return o, nil
}

// originsHash covers what decides the origins of a cell's samples beyond the data's hash, or is empty if its model is not told them.
func originsHash(c *column, choices []choice, validation float64) string {
	if !slices.ContainsFunc(choices, func(c choice) bool { return wantsOrigins(c.Options) }) {
		return ""
	}
	hash := sha256.New()
	fmt.Fprintln(hash, validation, c.data.Units())
	for sample := range c.data.Len() {
		fmt.Fprintf(hash, "%q\n", c.data.Fields(sample))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
