package text_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/formattest"
	"repro/internal/formats/text"
	"repro/internal/property"
)

func TestDecode(t *testing.T) {
	for _, file := range []string{"a\né\n", "\ufeffa\r\né\r", "\xff\xfea\x00\r\x00\n\x00\xe9\x00\n\x00", "\xfe\xff\x00a\x00\n\x00\xe9\x00\r"} {
		if got := formattest.Must(t, text.Decode, []byte(file)); got != "a\né\n" {
			t.Errorf("%q gives %q", file, got)
		}
	}
	formattest.Refused(t, text.Decode, []byte("1\x00,\x002\x00"), "save it as UTF-8")
}

func matchesStrconv(t rapid.TB, s string) {
	want, err := strconv.ParseFloat(s, 64)
	decimal := err == nil && strings.Trim(s, "0123456789+-.eE") == "" && !strings.ContainsAny(s, "xX_")
	if got, ok := text.Number(s); ok != decimal || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q gives %g, %t; strconv gives %g, %v", s, got, ok, want, err)
	}
}

func TestNumberMatchesStrconv(t *testing.T) {
	numbers := rapid.StringMatching(`[-+]?[0-9]{0,12}\.?[0-9]{0,12}([eE][-+]?[0-9]{0,3})?`)
	property.Check(t, func(t *rapid.T) {
		for range 50 {
			matchesStrconv(t, numbers.Draw(t, "number"))
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"-0", "7.62852e-016", "1e999", "9007199254740993", ".", "1e", "0x10", "1_0", "NaN", "+.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) { matchesStrconv(t, s) })
}
