package main

import (
	"slices"
	"strings"
	"testing"
)

// TestQuickPart simulates the protocols on which a test is likeliest to be too bold. It is seeded, so its figures never move.
func TestQuickPart(t *testing.T) {
	const datasets = 75
	chosen := []string{"fixed, 5 seeds, recordings", "by 2 subjects", "by 3 subjects", "leave-one-out, recordings", "train on 90%", "by NMI", "verification, fixed", "ten points"}
	for _, s := range scenarios() {
		if !slices.ContainsFunc(chosen, func(part string) bool { return strings.Contains(s.name, part) }) {
			continue
		}
		rates, err := s.simulate(t.Context(), t.TempDir(), datasets)
		if err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		// So few datasets only tell the rate over all the methods.
		mean := 0.0
		for _, rate := range rates {
			mean += rate / float64(len(rates))
		}
		if s.gain == 0 && mean > mostWrong || s.gain > 0 && mean <= 0.5 {
			t.Errorf("%s: significant on %.1f%% of the datasets", s.name, 100*mean)
		}
	}
}
