package table

import (
	"fmt"

	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
)

const (
	// notesShown bounds the notes that [Merge] returns.
	notesShown = 12
	// asidesShown bounds the plain notes about one model, whose splits may each have their own.
	asidesShown = 2
)

// Remark is something said of a model on a dataset. An empty Model stands for all.
type Remark struct{ Dataset, Model, Text string }

// Merge writes the remarks that say the same thing as one note, and counts those that it leaves out.
func Merge(lead string, remarks []Remark, tone Tone) []Note {
	var byText group.Index[string, Remark]
	for _, remark := range group.Distinct(remarks) {
		byText.Add(remark.Text, remark)
	}
	var notes []Note
	said, hidden := map[string]int{}, 0
	for text, same := range byText.All {
		for _, subject := range subjects(same) {
			said[subject]++
			if len(notes) == notesShown || (tone == Plain && same[0].Model != "" && said[subject] > asidesShown) {
				hidden++
			} else {
				notes = append(notes, Note{Text: lead + phrase.Clean(subject) + ": " + phrase.Sentence(text), Tone: tone})
			}
		}
	}
	if hidden > 0 {
		notes = append(notes, Note{Text: fmt.Sprintf("%d more like these: see --format json.", hidden), Tone: tone})
	}
	return notes
}

// subjects names the models and datasets of some remarks, joining the datasets that have the same models.
func subjects(remarks []Remark) []string {
	var models, datasets group.Index[string, string]
	for _, remark := range remarks {
		models.Add(remark.Dataset, remark.Model)
	}
	for dataset, labels := range models.All {
		datasets.Add(phrase.Names(labels), dataset)
	}
	var names []string
	for who, where := range datasets.All {
		if who != "" {
			who += " on "
		}
		names = append(names, who+phrase.Names(where))
	}
	return names
}
