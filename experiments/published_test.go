package experiments_test

import (
	"strings"
	"testing"

	"repro/experiments"
)

func withPresentation(text string) experiments.Source {
	return experiments.Source{File: "e.yaml", Text: []byte(`datasets:
  v: {use: synthetic-actions, protocol: {type: verification}}
  c: {use: synthetic-actions, protocol: {type: clustering}}
models:
  N: {type: nearest-subspace}
  S: {type: pg-lrr, sweep: {alpha: [1, 2]}}
` + text)}
}

func TestPublishedUnits(t *testing.T) {
	// Each case gives the last number, or -1 where it could be either.
	for tables, want := range map[string]float64{
		"verification-rate: {N: {v: 97.5}}, equal-error-rate: {N: {v: 0.8}}":    0.008,
		"equal-error-rate: {N: {v: 0.8}}, verification-rate: {N: {v: 97.5}}":    0.975,
		"verification-rate: {N: {v: 0.975}}, equal-error-rate: {N: {v: 0.008}}": 0.008,
		"verification-rate: {N: {v: 0.975}}, equal-error-rate: {N: {v: 0.8%}}":  0.008,
		"verification-rate: {N: {v: 97.5%}}, equal-error-rate: {N: {v: 0.8}}":   -1,
		"equal-error-rate: {N: {v: 0.3}}":                                       -1,
		"accuracy: {N: {c: 57.3}}, nmi: {N: {c: 0.65}}":                         -1,
		"accuracy: {N: {c: 57.3%}}, nmi: {N: {c: 0.65}}":                        0.65,
		"accuracy: {N: {c: 0.573}}, nmi: {N: {c: 0.65}}":                        0.65,
		"nmi: {Q: {c: 54.2}, N: {c: 0.42}}":                                     0.0042,
		"ari: {N: {c: 0.9 ± 1.5}}":                                              0.009,
	} {
		e, err := withPresentation("published: {" + tables + "}").Parse()
		switch {
		case want < 0 && err != nil && strings.Contains(err.Error(), "with a % sign"):
		case err != nil:
			t.Errorf("%s: %v", tables, err)
		case e.Published.Quotes[len(e.Published.Quotes)-1].Mean != want:
			t.Errorf("%s: got %v, want %g", tables, e.Published.Quotes, want)
		}
	}
}

func TestRowsWithUnknownSettingsOrCitations(t *testing.T) {
	e := parse(t, withPresentation("published: {unknown_settings: [n, S], nmi: {Rival: {c: 5}}}\nlatex: {cite: {rival: a2020, S: b}}"))
	equal(t, e.Published.UnknownSettings, false)
	equal(t, e.Published.UnknownRows, []string{"N", "S[alpha=1]", "S[alpha=2]"})
	equal(t, e.LaTeX.Cite, map[string]string{"Rival": "a2020", "S[alpha=1]": "b", "S[alpha=2]": "b"})
	for text, want := range map[string]string{
		"published: {unknown_settings: [M]}": `e.yaml:7: published.unknown_settings: unknown row "M"`,
		"latex: {cite: {M: a}}":              `e.yaml:7: latex: cite: unknown row "M"`,
		`latex: {label: "a}b"}`:              "e.yaml:7: latex: label: use only",
		"latex: {digits: 9}":                 "e.yaml:7: latex.digits",
	} {
		if _, err := withPresentation(text).Parse(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
