package record

// Side names a JSON file that sits beside a record, so that records stay small.
type Side string

// The side files, each named after the type that it holds.
const (
	// CurvesSide holds [Curves].
	CurvesSide Side = "curves"
	// PredictionsSide holds a list of [Predictions], one for each test set.
	PredictionsSide Side = "predictions"
	// ROCSide holds a list of [ROC], one for each test set.
	ROCSide Side = "roc"
	// AffinitySide holds an [Affinity]. Only the first repeat of a cell has one.
	AffinitySide Side = "affinity"
)

// Curves follows a training, with one value for each epoch.
type Curves struct {
	Loss []float64 `json:"loss"`
	// Tests is empty unless Trial.Curves is set.
	Tests []TestCurve `json:"tests,omitempty"`
}

// TestCurve is one metric on one test set.
type TestCurve struct {
	Test   string    `json:"test,omitempty"`
	Metric string    `json:"metric"`
	Values []float64 `json:"values"`
}

// Predictions pairs each test sample's class with the model's answer. Both index
// [Dataset.Classes]. Clusters are renamed to their best-matching classes, and any
// cluster left over gets a number past the last class.
type Predictions struct {
	Test      string `json:"test,omitempty"`
	Truth     []int  `json:"truth"`
	Predicted []int  `json:"predicted"`
	// Samples indexes [Dataset.Names]. The first release did not write it.
	Samples []int `json:"samples,omitempty"`
}

// ROC is a verification curve, thinned to a few hundred points, by rising false-accept rate.
type ROC struct {
	Test        string    `json:"test,omitempty"`
	FalseAccept []float64 `json:"false_accept"`
	TrueAccept  []float64 `json:"true_accept"`
}

// Affinity is a picture of a clustering's graph, with the samples sorted by class.
type Affinity struct {
	// Size is the picture's width and height. Larger graphs are averaged down.
	Size int `json:"size"`
	// Levels holds Size² strengths, row by row, from 0 to 255.
	Levels []byte `json:"levels"`
}
