package matrixmarket_test

import (
	"testing"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/matrixmarket"
)

const general = "%%MatrixMarket matrix coordinate real general\n"

var files = map[string]string{
	general + "% a note\r\n2 3 2\r\n\r\n1 2 1.5\r\n2  1\t-2e0":              "2×3[0 1.5 0 -2 0 0]",
	"%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n": "2×2[1 1 1 0]",
}

func read(data []byte) (array.Value, error) {
	a, err := matrixmarket.Read(data)
	return array.Value{Array: a}, err
}

func TestRead(t *testing.T) {
	for file, want := range files {
		formattest.Expect(t, formattest.Must(t, read, []byte(file)), map[string]string{"": want})
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"%%MatrixMarket matrix array real general\n1 1\n1\n":                     "line 1",
		"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n": "line 4: a symmetric file must hold one triangle",
		general + "2 2 2\n1 1 1\n":                                               "cut short",
		general + "2 2 1\n3 1 1\n":                                               "line 3: the entry lies outside",
		general + "2 2 1\n0 1 1\n":                                               "line 3",
		general + "16000 16000 1\n1 1 1\n":                                       "over the limit",
	} {
		formattest.Refused(t, read, []byte(file), want)
	}
}

func FuzzRead(f *testing.F) {
	for file := range files {
		f.Add([]byte(file))
	}
	formattest.Fuzz(f, read)
}
