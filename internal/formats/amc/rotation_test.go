package amc

import (
	"math"
	"testing"
)

func TestSincos(t *testing.T) {
	for degrees := -720.0; degrees <= 720; degrees += 0.01 {
		sin, cos := sincos(degrees * degree)
		wantSin, wantCos := math.Sincos(degrees * degree)
		if math.Hypot(sin-wantSin, cos-wantCos) > 4e-15 {
			t.Fatalf("%g° gives %g and %g, want %g and %g", degrees, sin, cos, wantSin, wantCos)
		}
	}
}
