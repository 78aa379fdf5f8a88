package presets

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn"
)

// design returns a type's options, changed as an experiment file would change them.
func design(tb testing.TB, name, options string) models.Model {
	tb.Helper()
	model := Types()[slices.IndexFunc(Types(), func(t models.Type) bool { return t.Name == name })].New()
	if err := strictyaml.Unmarshal([]byte("{"+options+"}"), model); err != nil {
		tb.Fatal(err)
	}
	return model
}

func TestPresetsHaveTheirAuthorsLayers(t *testing.T) {
	for _, c := range []struct{ name, options, want string }{
		{"gyrogr", "", "gyro_translate 93, projpool 47, projmap 47, linear 5"},
		{"gyrobn", "blocks: 3", "gyro_translate 93, projpool 47, gyro_bn 47, gyro_translate 47, projpool 24, gyro_translate 24, projmap 24, linear 5"},
		{"gdlnet", "", "grassmann_attention 30, linear 5"},
		{"spdnetbn", "dims: [70, 30]", "bimap 70, spd_bn 70, reeig 70, bimap 30, spd_bn 30, logeig 30, linear 5"},
		{"liebn", "", "bimap 30, lie_bn 30, logeig 30, linear 5"},
		{"rmlr", "dims: [70, 30]", "bimap 70, reeig 70, bimap 30, spd_mlr 5"},
	} {
		model := design(t, c.name, c.options)
		summary, err := model.(interface {
			Summarize(models.Shape) (nn.Summary, error)
		}).Summarize(draw(model.Accepts()[0], 1, 1, 93).Shape(5))
		var layers []string
		for _, layer := range summary.Layers {
			layers = append(layers, fmt.Sprint(layer.Name, " ", layer.Shape.Rows))
		}
		if got := strings.Join(layers, ", "); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v", c.name, got, err)
		}
	}
}

// draw returns random subspaces of order 10, or covariances.
func draw(form models.Form, count, views, dimension int) models.Samples {
	rng, samples := seed.Rand(1), models.Samples{Form: form}
	for v := range views {
		view := models.View{Name: fmt.Sprint(v)}
		for range count {
			x := linalg.RandomOrthonormal(rng, dimension, 10)
			if form == models.Covariance {
				frames := mat.NewDense(2*dimension, dimension, nil)
				frames.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, frames)
				x = linalg.Gram(frames)
			}
			view.Items = append(view.Items, x)
		}
		samples.Views = append(samples.Views, view)
	}
	return samples
}

// BenchmarkStep has the sizes and settings of bench/peers/networks_torch.py.
func BenchmarkStep(b *testing.B) {
	const batch, batches = 30, 8
	for _, data := range []struct {
		name                     string
		dimension, size, classes int
	}{{"hdm05", 93, 30, 117}, {"fpha", 63, 33, 45}} {
		for _, row := range []string{
			"gyrogr", "gyrobn", "gdlnet size: %d", "spdnetbn dims: %d",
			"liebn-aim dims: %d, theta: 1.5", "liebn-lem dims: %d, metric: lem", "liebn-lcm dims: %d, metric: lcm, theta: 0.5",
			"rmlr-lem dims: %d", "rmlr-pem dims: %d, metric: pem, theta: 0.5, beta: 0.0333", "rmlr-lcm dims: %d, metric: lcm, theta: 0.5",
		} {
			name, options, _ := strings.Cut(strings.ReplaceAll(row, "%d", fmt.Sprint(data.size)), " ")
			b.Run(data.name+"/"+name, func(b *testing.B) {
				kind, _, _ := strings.Cut(name, "-")
				model := design(b, kind, options)
				samples, labels := draw(model.Accepts()[0], batch*batches, 3, data.dimension), seed.Rand(2).Perm(batch*batches)
				order := slices.Clone(labels)
				for i := range labels {
					labels[i] %= data.classes
				}
				if err := strictyaml.Unmarshal([]byte("epochs: 1"), model); err != nil {
					b.Fatal(err)
				}
				predictor, err := model.(models.Classifier).Fit(b.Context(), models.Env{}, samples, labels, data.classes)
				if err != nil {
					b.Fatal(err)
				}
				trainer, err := predictor.(*nn.Trained).Trainer(b.Context(), samples, labels)
				for step := 0; err == nil && b.Loop(); step++ {
					_, err = trainer.Step(order[step%batches*batch:][:batch])
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}

func TestALoneLastSampleJoinsTheBatchBeforeIt(t *testing.T) {
	samples, labels := draw(models.Covariance, 9, 1, 12), []int{0, 1, 2, 0, 1, 2, 0, 1, 2}
	fit := func(batch string) (models.Predictor, error) {
		return design(t, "liebn", "metric: lem, epochs: 2, batch: "+batch).(models.Classifier).Fit(t.Context(), models.Env{}, samples, labels, 3)
	}
	joined, joinedErr := fit("8")
	whole, err := fit("9")
	if err != nil || joinedErr != nil {
		t.Fatal(err, joinedErr)
	}
	for i, w := range whole.(*nn.Trained).Weights() {
		if !slices.Equal(w.Data, joined.(*nn.Trained).Weights()[i].Data) {
			t.Errorf("%s differs from that of one whole batch", w.Name)
		}
	}
	if _, err := fit("1"); err == nil || !strings.HasPrefix(err.Error(), "batch: ") {
		t.Errorf("batches of one sample gave %v", err)
	}
}
