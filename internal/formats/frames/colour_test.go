package frames_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"repro/internal/formats/formattest"
	"repro/internal/formats/frames"
)

// The three weights of luma differ, so it also tells whether the channels are in order.
func TestLumaOfColourMatchesPillow(t *testing.T) {
	want := decodedByPillow(t)
	for i, name := range want.Names {
		c, err := frames.DecodeColour(formattest.Fixture(t, name))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		tolerance := 1.0
		if strings.HasSuffix(name, ".jpg") {
			tolerance = 8 // Pillow interpolates the colours that JPEG keeps for each four pixels
		}
		if worst := floats.Distance(c.Grey().Pix, want.Items[i].Data, math.Inf(1)); worst > tolerance {
			t.Errorf("%s is off by %g levels", name, worst)
		}
	}
}

func TestColourOfPlainNetpbm(t *testing.T) {
	for file, want := range map[string][]byte{
		"P3 2 1 15 15 0 1 2 3 4": {255, 0, 17, 34, 51, 68},
		"P2 2 1 15 15 1":         {255, 255, 255, 17, 17, 17},
		"P1 2 1 1 0":             {0, 0, 0, 255, 255, 255},
	} {
		if c, err := frames.DecodeColour([]byte(file)); err != nil || !bytes.Equal(c.Pix, want) {
			t.Errorf("%q gave %v, %v", file, c, err)
		}
	}
	if _, err := frames.DecodeColour([]byte("P6 2 1 255 12345")); err == nil {
		t.Error("a picture that is cut short was read")
	}
}

func TestColourIsResizedAsGreyIs(t *testing.T) {
	c, err := frames.DecodeColour(formattest.Fixture(t, "rgb.png"))
	if err != nil {
		t.Fatal(err)
	}
	resized := c.Resize(7, 5)
	for channel := range 3 {
		plane := &frames.Grey{Width: c.Width, Height: c.Height}
		for i := channel; i < len(c.Pix); i += 3 {
			plane.Pix = append(plane.Pix, float64(c.Pix[i]))
		}
		for i, want := range plane.Resize(7, 5).Pix {
			if got := float64(resized.Pix[3*i+channel]); math.Abs(got-want) > 0.5 {
				t.Fatalf("channel %d of pixel %d is %g, not %g", channel, i, got, want)
			}
		}
	}
}
