package nn

func init() {
	Register(LayerType{Name: "dropout", Summary: "Zeroes features at random in training, and scales up the rest",
		New: func() Layer { return &Dropout{Rate: 0.5} }})
}

// Dropout zeroes features at random in training (Srivastava and others, JMLR 2014).
// It drops the two copies of an entry of a symmetric matrix together.
type Dropout struct {
	Rate float64 `yaml:"rate" min:"0" max:"0.99" doc:"The share of the features that is zeroed."`
}

// Build records the product with a random mask.
func (l *Dropout) Build(s *Scope, x Value) (Value, error) {
	features := FeaturesOf(x)
	if s.Training() && l.Rate > 0 {
		features = features.Times(s.Mask(features.Shape(), 1-l.Rate))
	}
	return Features{features}, nil
}
