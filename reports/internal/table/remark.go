package table

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	// notesShown bounds the notes that [Merge] returns.
	notesShown = 12
	// NamesShown bounds the names in one note.
	NamesShown = 4
	// asidesShown bounds the plain notes about one model, whose splits may each have their own.
	asidesShown = 2
)

// Remark is something said of a model on a dataset. An empty Model stands for all.
type Remark struct{ Dataset, Model, Text string }

// Merge writes the remarks that say the same thing as one note, and counts those that it leaves out.
func Merge(lead string, remarks []Remark, tone Tone) []Note {
	var byText Index[string, Remark]
	for _, remark := range Distinct(remarks) {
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
				notes = append(notes, Note{Text: lead + Clean(subject) + ": " + Sentence(text), Tone: tone})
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
	var models, datasets Index[string, string]
	for _, remark := range remarks {
		models.Add(remark.Dataset, remark.Model)
	}
	for dataset, labels := range models.All {
		datasets.Add(List(labels, NamesShown), dataset)
	}
	var names []string
	for who, where := range datasets.All {
		if who != "" {
			who += " on "
		}
		names = append(names, who+List(where, NamesShown))
	}
	return names
}

// Sentence ends text with one full stop, unless it has several lines, which may end in a command.
func Sentence(text string) string {
	text = cmp.Or(strings.TrimSpace(text), "no reason given")
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}

// Gist returns an error on one line, without its stack, and without its middle if it is long:
// the cause comes first, and a program's last words come last.
func Gist(message string) string {
	const head, tail = 200, 250
	message, _, _ = strings.Cut(message, "\ngoroutine ")
	runes := []rune(strings.Join(strings.Fields(message), " "))
	if len(runes) > head+tail {
		return string(runes[:head]) + " … " + string(runes[len(runes)-tail:])
	}
	return string(runes)
}
