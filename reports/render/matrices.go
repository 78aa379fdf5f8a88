package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/render/internal/figure"
	"repro/runner/record"
)

const (
	// fewClasses is the most classes for which every featured model gets a confusion matrix.
	fewClasses = 20
	// mostClasses bounds a matrix's side. Beyond it, neighbouring classes share a row.
	mostClasses = 400
	// unmatched names the clusters that match no class.
	unmatched = "(unmatched)"
)

func (r report) drawConfusions(g *gallery) {
	featured := r.featured(record.PredictionsSide)
	for _, cells := range featured {
		if len(cells[0].Pairing.Data.Classes) > fewClasses {
			cells = champions(cells, 1)
		}
		for _, c := range champions(cells, max(figuresPerGallery/len(featured), 1)) {
			if !g.room() {
				return
			}
			splits := readSides[[]record.Predictions](g, c, record.PredictionsSide, max(splitsPerFigure, c.Pooled))
			counts := confuse(slices.Concat(splits...), c.Test, c.Pairing.Data.Classes)
			if len(counts.pairs.Keys) > 0 {
				caption := fmt.Sprintf("Percent of each true class, over %s.%s", words.Count(len(splits), "split"), counts.commonest())
				g.add(counts.heat().Figure(fmt.Sprintf("Confusion of %s on %s", who(c), where(c)), caption))
			}
		}
	}
}

// confusion counts each pair of true and predicted class. The prediction len(classes) is an unmatched cluster.
type confusion struct {
	classes []string
	pairs   group.Index[[2]int, struct{}]
}

func confuse(predictions []record.Predictions, test string, classes []string) confusion {
	counts := confusion{classes: classes}
	for _, p := range predictions {
		for i := range min(len(p.Truth), len(p.Predicted)) {
			if p.Test == test && p.Truth[i] >= 0 && p.Truth[i] < len(classes) && p.Predicted[i] >= 0 {
				counts.pairs.Add([2]int{p.Truth[i], min(p.Predicted[i], len(classes))}, struct{}{})
			}
		}
	}
	return counts
}

func (c confusion) heat() figure.Heat {
	heat := figure.Heat{XLabel: "Predicted class", YLabel: "True class", High: 100}
	per := (len(c.classes) + mostClasses - 1) / mostClasses
	for names := range slices.Chunk(c.classes, per) {
		heat.Rows = append(heat.Rows, words.ListFirst(names, 1))
	}
	heat.Columns = heat.Rows
	if slices.ContainsFunc(c.pairs.Keys, func(pair [2]int) bool { return pair[1] == len(c.classes) }) {
		heat.Columns = append(slices.Clone(heat.Rows), unmatched)
	}
	totals := make([]float64, len(heat.Rows))
	for pair, samples := range c.pairs.All {
		totals[pair[0]/per] += float64(len(samples))
	}
	for range heat.Rows {
		heat.Values = append(heat.Values, make([]float64, len(heat.Columns)))
	}
	for pair, samples := range c.pairs.All {
		row, column := pair[0]/per, pair[1]/per
		if pair[1] == len(c.classes) {
			column = len(heat.Rows)
		}
		heat.Values[row][column] += 100 * float64(len(samples)) / totals[row]
	}
	return heat
}

// commonest names the mistakes made most often, which a large matrix makes hard to find.
func (c confusion) commonest() string {
	mistakes := slices.DeleteFunc(slices.Clone(c.pairs.Keys), func(pair [2]int) bool { return pair[0] == pair[1] || pair[1] == len(c.classes) })
	if len(mistakes) == 0 || len(c.classes) <= fewClasses {
		return ""
	}
	slices.SortStableFunc(mistakes, func(a, b [2]int) int { return cmp.Compare(len(c.pairs.Lists[b]), len(c.pairs.Lists[a])) })
	var parts []string
	for _, pair := range mistakes[:min(len(mistakes), 5)] {
		parts = append(parts, fmt.Sprintf("%s → %s (%d)", c.classes[pair[0]], c.classes[pair[1]], len(c.pairs.Lists[pair])))
	}
	return " This model has the best mean. Its commonest mistakes: " + strings.Join(parts, ", ") + "."
}

func (r report) drawAffinities(g *gallery) {
	featured := r.featured(record.AffinitySide)
	for _, cells := range featured {
		for _, c := range champions(cells, max(figuresPerGallery/len(featured), 1)) {
			if !g.room() {
				return
			}
			for _, affinity := range readSides[record.Affinity](g, c, record.AffinitySide, 1) {
				if affinity.Size <= 0 || affinity.Size > len(affinity.Levels) || len(affinity.Levels) != affinity.Size*affinity.Size {
					g.unreadable++
					continue
				}
				g.add(affinityHeat(affinity).Figure(fmt.Sprintf("Affinity of %s on %s", who(c), where(c)),
					"Relative strength of the graph's links, with the samples sorted by class. Blocks on the diagonal are classes found."))
			}
		}
	}
}

func affinityHeat(affinity record.Affinity) figure.Heat {
	heat := figure.Heat{High: 1}
	for levels := range slices.Chunk(affinity.Levels, affinity.Size) {
		row := make([]float64, len(levels))
		for i, level := range levels {
			row[i] = float64(level) / 255
		}
		heat.Values = append(heat.Values, row)
	}
	return heat
}
