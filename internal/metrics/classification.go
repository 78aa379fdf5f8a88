package metrics

// Classification scores predicted labels, by every classification metric.
func Classification(truth, predicted []int) map[string]float64 {
	var tally Tally
	for i, label := range truth {
		tally.Add(label, predicted[i], 1)
	}
	return tally.Scores()
}

// Tally counts answers class by class, which is all that the metrics of classification need.
// The zero value is empty.
type Tally struct {
	classes []classCount
}

// classCount holds the samples that are of a class, that were said to be, and that were both.
type classCount struct{ actual, predicted, both float64 }

// Add counts an answer with a weight. A negative weight takes an answer back.
func (t *Tally) Add(truth, predicted int, weight float64) {
	for len(t.classes) <= max(truth, predicted) {
		t.classes = append(t.classes, classCount{})
	}
	t.classes[truth].actual += weight
	t.classes[predicted].predicted += weight
	if truth == predicted {
		t.classes[truth].both += weight
	}
}

// Scores returns the metrics of the answers so far. As in scikit-learn, balanced accuracy is the
// mean recall of the classes that occur, and macro F1 also counts those that were only predicted.
func (t *Tally) Scores() map[string]float64 {
	const nothing = 1e-12 // what rounding leaves of an answer that was taken back
	var samples, right, recalls, occurring, f1s, mentioned float64
	for _, c := range t.classes {
		samples, right = samples+c.actual, right+c.both
		if c.actual > nothing {
			recalls, occurring = recalls+c.both/c.actual, occurring+1
		}
		if c.actual+c.predicted > nothing {
			f1s, mentioned = f1s+2*c.both/(c.actual+c.predicted), mentioned+1
		}
	}
	return map[string]float64{
		Accuracy: ratio(right, samples, 0), BalancedAccuracy: ratio(recalls, occurring, 0), MacroF1: ratio(f1s, mentioned, 0),
	}
}
