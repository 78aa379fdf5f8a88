package regression

import (
	"fmt"
	"slices"
)

// Choice picks a part of a baseline, by labels. An empty list picks all.
type Choice struct {
	Models, Datasets []string
}

func (c Choice) picks(p pairing) bool {
	return (c.Models == nil || slices.Contains(c.Models, p.model)) && (c.Datasets == nil || slices.Contains(c.Datasets, p.dataset))
}

// Only returns the chosen part of a baseline, for checking a run of just that part.
func (b *Baseline) Only(choice Choice) *Baseline {
	file := b.file
	file.Cells = slices.DeleteFunc(slices.Clone(file.Cells), func(c cellEntry) bool { return !choice.picks(c.pairing()) })
	return indexed(file)
}

// Update returns a baseline whose chosen part comes from a newer one, and whose other cells stay as and where they are.
// It refuses if those would then stand beside data, splits or a seed that they were not measured with.
func (b *Baseline) Update(newer *Baseline, choice Choice) (*Baseline, error) {
	if b.file.Experiment != newer.file.Experiment {
		return nil, fmt.Errorf("it is the baseline of another experiment, %q", b.file.Experiment)
	}
	for _, cell := range b.file.Cells {
		if choice.picks(cell.pairing()) {
			continue
		}
		before := b.datasets[cell.Dataset]
		after, measured := newer.datasets[cell.Dataset]
		if b.file.Seed != newer.file.Seed || measured && (before.Data != after.Data || !slices.Equal(before.Splits, after.Splits)) {
			return nil, fmt.Errorf("the data or splits have changed, so its scores of %q on %q cannot be kept", cell.Model, cell.Dataset)
		}
	}
	file := newer.file
	file.Datasets = updated(b.file.Datasets, file.Datasets, func(e datasetEntry) (string, bool) { return e.Dataset, false })
	file.Models = updated(b.file.Models, file.Models, func(e modelEntry) (pairing, bool) {
		at := pairing{e.Dataset, e.Model}
		return at, choice.picks(at)
	})
	file.Cells = updated(b.file.Cells, file.Cells, func(e cellEntry) (Place, bool) { return e.Place, choice.picks(e.pairing()) })
	return indexed(file), nil
}

// updated puts newer entries in the place of the older ones with the same key, or else at the end.
// It drops an older one that was chosen and has no successor.
func updated[E any, K comparable](older, newer []E, identify func(E) (key K, chosen bool)) []E {
	successors := map[K]E{}
	for _, entry := range newer {
		key, _ := identify(entry)
		successors[key] = entry
	}
	var entries []E
	placed := map[K]bool{}
	for _, entry := range slices.Concat(older, newer) {
		key, chosen := identify(entry)
		if successor, ok := successors[key]; ok && !placed[key] {
			entries, placed[key] = append(entries, successor), true
		} else if !ok && !chosen {
			entries = append(entries, entry)
		}
	}
	return entries
}
