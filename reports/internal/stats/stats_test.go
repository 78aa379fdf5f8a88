package stats

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/property"
)

// The reference values come from SciPy 1.18: ttest_1samp, ttest_ind, binomtest, t and norm.

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

var gains = []float64{0.021, 0.034, -0.004, 0.018, 0.027, 0.011, 0.040, 0.002}

func resampled(differences []float64, overlap float64) Paired {
	mean, std := MeanStd(differences)
	return Paired{Mean: mean, N: len(differences), Std: std, Resampled: true, Overlap: overlap}
}

func TestPairedMatchesSciPy(t *testing.T) {
	plain, overlapping := resampled(gains, 0), resampled(gains, 0.25)
	near(t, "mean", plain.Mean, 0.018625)
	near(t, "deviation", plain.Std, 0.015193396121811796)
	near(t, "p", plain.P(), 0.010444500923190696)
	// Five splits test every sample once, so the other three do not lower the variance.
	near(t, "p with overlap", overlapping.P(), 0.11036412937681202)
	near(t, "half width with overlap", overlapping.HalfWidth(Level), 0.024100344865541086)
	near(t, "critical value at one degree of freedom", critical(Level, 1), 12.706204736174694)
}

func TestEqualDifferencesGetTheSignTest(t *testing.T) {
	near(t, "p", resampled([]float64{0.1, 0.3 - 0.2, 0.1}, 1).P(), 0.25)
	near(t, "p of no difference", resampled([]float64{0, 0}, 1).P(), 1)
}

func TestSplitsNeeded(t *testing.T) {
	for overlap, want := range map[float64]int{0.15: 9, 0.17: 13, 0.25: 0} {
		if got := Holm([]Paired{resampled(gains, overlap)})[0].Needed; got != want {
			t.Errorf("with overlap %g: %d splits, want %d", overlap, got, want)
		}
	}
}

func TestHolm(t *testing.T) {
	var family []Paired
	for _, mean := range []float64{0.03, 0.012, -0.02, 0.019} {
		family = append(family, Paired{Mean: mean, N: 8, Std: 0.02, Resampled: true})
	}
	outcomes := Holm(family)
	near(t, "detectable", outcomes[1].Detectable, 0.022115134216350175)
	// The last takes the larger adjusted value of the one before it in rank.
	for i, want := range []Outcome{
		{P: 4 * 0.0038277876109622066}, {P: 0.13349888309875282, Needed: 20}, {P: 3 * 0.02546356168323925, Needed: 10}, {P: 3 * 0.02546356168323925, Needed: 10},
	} {
		near(t, "adjusted p", outcomes[i].P, want.P)
		if outcomes[i].Needed != want.Needed {
			t.Errorf("test %d needs %d splits, want %d", i, outcomes[i].Needed, want.Needed)
		}
	}
}

func TestMargin(t *testing.T) {
	for name, c := range map[string]struct {
		Replication
		want float64
	}{
		"both deviations":      {Replication{N: 10, Std: 0.015, Resampled: true, PublishedStd: new(0.0224)}, 0.01809841088014484},
		"ours alone":           {Replication{N: 10, Std: 0.015, Resampled: true}, 0.01409341349221953},
		"one random split":     {Replication{N: 1, Drawn: true, TestSize: 371, Published: 0.3423}, 0.04828125014121389},
		"one seed":             {Replication{N: 1, TestSize: 371, Published: 0.3423}, 0.04828125014121389},
		"deterministic":        {Replication{N: 5, Deterministic: true, TestSize: 371, Published: 0.3423}, LeastMargin},
		"steady seeds":         {Replication{N: 5, Std: 0.001, TestSize: 371, Published: 0.3423}, LeastMargin},
		"unsteady seeds":       {Replication{N: 5, Std: 0.02, TestSize: 371, Published: 0.3423}, 0.06082886455166541},
		"one of their splits":  {Replication{N: 5, Std: 0.001, Drawn: true, TestSize: 5000, Published: 0.5, PublishedStd: new(0.0224)}, 0.04390319325369721},
		"no spread whatsoever": {Replication{N: 3, Resampled: true, PublishedStd: new(0.0)}, LeastMargin},
	} {
		margin, _ := c.Margin()
		near(t, name, margin, c.want)
	}
}

func TestTestAndIntervalAgree(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		differences := make([]float64, rapid.IntRange(2, 30).Draw(t, "splits"))
		for i := range differences {
			differences[i] = float64(rapid.IntRange(-20, 60).Draw(t, "samples gained")) / 400
		}
		p := resampled(differences, rapid.Float64Range(0, 2).Draw(t, "overlap"))
		if rapid.Bool().Draw(t, "one split") {
			p.Resampled, p.Units, p.Samples = false, 100, Variance{rapid.Float64Range(1e-6, 1e-2).Draw(t, "variance"), 99}
		}
		if value := p.P(); !(value >= 0 && value <= 1) {
			t.Fatalf("p = %g", value)
		}
		if p.Std >= Noise && (p.P() < Level) != (math.Abs(p.Mean) > p.HalfWidth(Level)) {
			t.Fatalf("p = %g, but the interval is %g ± %g", p.P(), p.Mean, p.HalfWidth(Level))
		}
	})
}
