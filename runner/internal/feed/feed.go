// Package feed is the one place where data passes from datasets to models.
package feed

import (
	"repro/datasets"
	"repro/models"
)

// Unlabelled returns all of a prepared set that a model may see.
func Unlabelled(set datasets.Set, form models.Form) models.Samples {
	samples := models.Samples{Form: form}
	for _, view := range set.Views {
		samples.Views = append(samples.Views, models.View{Name: view.Name, Items: view.Items, Key: view.Key})
	}
	return samples
}
