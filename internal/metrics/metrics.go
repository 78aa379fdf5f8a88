// Package metrics scores predictions against the truth. Every score is a fraction.
package metrics

import "slices"

// The tasks that a dataset's protocol can set.
const (
	ClassificationTask = "classification"
	ClusteringTask     = "clustering"
	VerificationTask   = "verification"
)

// The names of the metrics.
const (
	Accuracy         = "accuracy"
	BalancedAccuracy = "balanced-accuracy"
	MacroF1          = "macro-f1"
	NMI              = "nmi"
	NMIMax           = "nmi-max"
	NMIArithmetic    = "nmi-arithmetic"
	FScore           = "f-score"
	ARI              = "ari"
	VerificationRate = "verification-rate"
	EqualErrorRate   = "equal-error-rate"
)

// Metric describes a score.
type Metric struct {
	// Name is how experiment files and records call it, and Title how tables do.
	Name, Title   string
	LowerIsBetter bool
	Tasks         []string
	// Usual says that the metric is shown when an experiment names none.
	Usual bool
}

var all = []Metric{
	{Name: Accuracy, Title: "Accuracy", Tasks: []string{ClassificationTask, ClusteringTask}, Usual: true},
	{Name: BalancedAccuracy, Title: "Balanced accuracy", Tasks: []string{ClassificationTask}},
	{Name: MacroF1, Title: "Macro F1", Tasks: []string{ClassificationTask}},
	{Name: NMI, Title: "NMI", Tasks: []string{ClusteringTask}, Usual: true},
	{Name: NMIMax, Title: "NMI (max)", Tasks: []string{ClusteringTask}},
	{Name: NMIArithmetic, Title: "NMI (arithmetic)", Tasks: []string{ClusteringTask}},
	{Name: FScore, Title: "F-score", Tasks: []string{ClusteringTask}, Usual: true},
	{Name: ARI, Title: "ARI", Tasks: []string{ClusteringTask}},
	{Name: VerificationRate, Title: "Verification rate", Tasks: []string{VerificationTask}, Usual: true},
	{Name: EqualErrorRate, Title: "Equal error rate", Tasks: []string{VerificationTask}, LowerIsBetter: true},
}

// Lookup finds a metric by its name.
func Lookup(name string) (Metric, bool) {
	i := slices.IndexFunc(all, func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return Metric{}, false
	}
	return all[i], true
}

// Names lists every metric.
func Names() []string {
	names := make([]string, len(all))
	for i, m := range all {
		names[i] = m.Name
	}
	return names
}

// ForTask returns those of the named metrics that apply to a task, or its usual ones if none are named.
func ForTask(task string, names []string) []string {
	usual := len(names) == 0
	if usual {
		names = Names()
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		m, _ := Lookup(name)
		return !slices.Contains(m.Tasks, task) || usual && !m.Usual
	})
}
