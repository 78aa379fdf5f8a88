package inflate_test

import (
	"bytes"
	"compress/flate"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/inflate"
	"repro/internal/property"
)

// deflated is valid Deflate64 too, as long as no match is 258 bytes long.
func deflated(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func TestDeflate64ReadsWhatItSharesWithDeflate(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.ByteMax(rapid.Byte().Draw(t, "largest")), 0, 250).Draw(t, "data")
		packed := deflated(data, rapid.IntRange(flate.HuffmanOnly, flate.BestCompression).Draw(t, "level"))
		got := make([]byte, len(data))
		if err := inflate.Deflate64(got, bytes.NewReader(packed)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("got %v, %v", got, err)
		}
		if inflate.Deflate64(got, bytes.NewReader(packed[:len(packed)-1])) == nil || inflate.Deflate64(append(got, 0), bytes.NewReader(packed)) == nil {
			t.Fatal("a stream that is too short was accepted")
		}
	})
}

func FuzzDeflate64(f *testing.F) {
	text := bytes.Repeat([]byte("0.25,0.5,0.75\n1,2,4\n"), 10)
	for _, level := range []int{flate.NoCompression, flate.HuffmanOnly, flate.BestCompression} {
		f.Add(deflated(text, level), uint16(len(text)))
	}
	f.Fuzz(func(_ *testing.T, packed []byte, size uint16) {
		_ = inflate.Deflate64(make([]byte, size), bytes.NewReader(packed))
	})
}
