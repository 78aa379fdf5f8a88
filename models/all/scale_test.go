package all

import (
	"testing"

	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

// BenchmarkClassifiers trains each comparison method once, on synthetic samples of the sizes
// in the GrNet paper, and predicts a tenth as many. It takes minutes: select with -bench.
func BenchmarkClassifiers(b *testing.B) {
	for size, data := range map[string]modeltest.Data{
		"AFEW":  {Classes: 7, PerClass: 250, Views: 1, Features: 400, Order: 10, Noise: 2},
		"HDM05": {Classes: 130, PerClass: 140, Views: 1, Features: 93, Order: 10, Noise: 2},
	} {
		for _, name := range []string{"nearest-subspace", "dcc", "gda", "ggda", "pml", "rsr-spdml"} {
			b.Run(size+"/"+name, func(b *testing.B) {
				kind, _ := models.Lookup(name)
				model := kind.New().(models.Classifier)
				data.Form = model.Accepts()[0]
				few := data
				few.PerClass /= 10
				train, test := fixture.Draw(data, 0), fixture.Draw(few, 1)
				for b.Loop() {
					accuracy, _ := train.Classify(b, model, test)
					b.ReportMetric(accuracy, "accuracy")
				}
			})
		}
	}
}
