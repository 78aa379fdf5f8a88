package frames_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/frames"
	"repro/internal/formats/npy"
	"repro/internal/property"
)

func decode(data []byte) (array.Value, error) {
	g, err := frames.Decode(data)
	if err != nil {
		return array.Value{}, err
	}
	return array.NewNumeric([]int{g.Height, g.Width}, g.Pix), nil
}

func decodedByPillow(tb testing.TB) array.Value {
	return formattest.Must(tb, npy.ReadNPZ, formattest.Fixture(tb, "decoded.npz"))
}

func TestDecodeMatchesPillow(t *testing.T) {
	want := decodedByPillow(t)
	for i, name := range want.Names {
		got := formattest.Must(t, decode, formattest.Fixture(t, name))
		tolerance := 0.51 // Pillow rounds to whole levels
		if strings.HasSuffix(name, ".jpg") {
			tolerance = 4 // JPEG decoders may round differently, and Pillow clips colours before taking their luma
		}
		if !slices.Equal(got.Shape, want.Items[i].Shape) {
			t.Errorf("%s is %s", name, got.Describe())
		} else if worst := floats.Distance(got.Data, want.Items[i].Data, math.Inf(1)); worst > tolerance {
			t.Errorf("%s is off by %g levels", name, worst)
		}
	}
}

func TestResizeMatchesPillow(t *testing.T) {
	want := formattest.Must(t, npy.ReadNPZ, formattest.Fixture(t, "resized.npz"))
	source := &frames.Grey{Width: want.Items[0].Shape[1], Height: want.Items[0].Shape[0], Pix: want.Items[0].Data}
	for i, size := range want.Items {
		got := source.Resize(size.Shape[1], size.Shape[0])
		if worst := floats.Distance(got.Pix, size.Data, math.Inf(1)); got.Width != size.Shape[1] || worst > 1e-4 {
			t.Errorf("%s is %d wide and off by %g levels", want.Names[i], got.Width, worst)
		}
	}
}

func TestResizeStaysInRange(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		size := rapid.SliceOfN(rapid.IntRange(1, 12), 4, 4).Draw(t, "sizes")
		count := size[0] * size[1]
		g := &frames.Grey{Width: size[0], Height: size[1], Pix: rapid.SliceOfN(rapid.SampledFrom([]float64{0, 255}), count, count).Draw(t, "pixels")}
		got := g.Resize(size[2], size[3]).Equalize().Resize(size[2]+1, size[3]).Pix
		if len(got) != (size[2]+1)*size[3] || floats.HasNaN(got) || slices.Min(got) < 0 || slices.Max(got) > 255 {
			t.Fatalf("got %v", got)
		}
	})
}

func TestEqualize(t *testing.T) {
	for _, c := range [][2][]float64{
		{{10, 10.2, 20, 30, 30, 200}, {0, 0, 64, 191, 191, 255}},
		{{7, 7}, {7, 7}},
	} {
		if got := (&frames.Grey{Width: len(c[0]), Height: 1, Pix: c[0]}).Equalize().Pix; !slices.Equal(got, c[1]) {
			t.Errorf("%v gives %v, want %v", c[0], got, c[1])
		}
	}
}

var netpbmFiles = map[string]string{
	"P1\n# comment\n3 1\n01 0":              "1×3[255 0 255]",
	"P2 2 1 # comment\r\n15\n0 5":           "1×2[0 85]",
	"P3\n1 1\n255\n100 0 0\n":               "1×1[29.9]",
	"P4\n2 2\n\x80\x40":                     "2×2[0 255 255 0]",
	"P5 2 1 255\n\n#":                       "1×2[10 35]",
	"P6 1 1 1000\n\x03\xe8\x03\xe8\x03\xe8": "1×1[255]",
	"P5\r\n2 1\r\n255\r\n\x01\x02":          "1×2[1 2]",
}

func TestNetpbm(t *testing.T) {
	for file, want := range netpbmFiles {
		formattest.Expect(t, formattest.Must(t, decode, []byte(file)), map[string]string{"": want})
	}
}

// bmpOf returns a BMP file of 2×2 pixels. Its table is the palette or the channels' masks.
func bmpOf(depth, compression uint32, table []uint32, pixels string) []byte {
	colours := len(table)
	if depth > 8 {
		colours = 0
	}
	header := []uint32{0, 0, uint32(54 + 4*len(table)), 40, 2, 2, depth<<16 | 1, compression, 0, 0, 0, uint32(colours), 0}
	file, _ := binary.Append([]byte("BM"), binary.LittleEndian, append(header, table...))
	return append(file, pixels...)
}

var runLengthBMP = bmpOf(8, 1, []uint32{0, 0xffffff}, "\x02\x00\x00\x00\x02\x01\x00\x00\x00\x01")

func TestRarerKindsOfBMP(t *testing.T) {
	for _, file := range [][]byte{runLengthBMP, bmpOf(16, 3, []uint32{0xf800, 0x7e0, 0x1f}, "\x00\x00\x00\x00\xff\xff\xff\xff")} {
		formattest.Expect(t, formattest.Must(t, decode, file), map[string]string{"": "2×2[255 255 0 0]"})
	}
}

func TestRefusals(t *testing.T) {
	claiming := func(side int) [][]byte {
		p, j, b := formattest.Fixture(t, "rgba.png"), formattest.Fixture(t, "rgb.jpg"), formattest.Fixture(t, "rgb.bmp")
		frame := bytes.Index(j, []byte("\xff\xc0"))
		for i := range 2 {
			binary.BigEndian.PutUint32(p[16+4*i:], uint32(side))
			binary.BigEndian.PutUint16(j[frame+5+2*i:], uint16(side))
			binary.LittleEndian.PutUint32(b[18+4*i:], uint32(side))
		}
		binary.BigEndian.PutUint32(p[29:], crc32.ChecksumIEEE(p[12:29]))
		return [][]byte{p, j, b, fmt.Appendf(nil, "P5 %d %[1]d 255\n", side)}
	}
	for side, want := range map[int]string{20000: "over the limit", 5700: "too short"} {
		for _, file := range claiming(side) {
			formattest.Refused(t, decode, file, want)
		}
	}
	formattest.Refused(t, decode, append(claiming(5700)[0], make([]byte, 1<<17)...), "damaged")
	formattest.Refused(t, decode, formattest.Fixture(t, "pages.tif"), "several pages")
	formattest.Refused(t, decode, runLengthBMP[:len(runLengthBMP)-6], "cut short")
	flipped := formattest.Fixture(t, "rgb.png")
	flipped[100]++
	for file, want := range map[string]string{
		"GIF89a": "not a PNG", "P4 1 70000 ": "on a side", "P2 1 1 15 16": "outside the levels", "P1 1 1 2": "outside the levels", "P5 1 1 0\n\x00": "largest level",
		"P5 2 2 255\nabc": "cut short", "P2 0 1 255 ": "empty", "P2 1 x": "where a number", string(flipped): "damaged",
	} {
		formattest.Refused(t, decode, []byte(file), want)
	}
}

// progressiveJPEG has three components, of which the first has the given sampling, and scans of zeros.
func progressiveJPEG(side uint16, sampling byte, scans, scanBytes int) []byte {
	file := slices.Concat([]byte("\xff\xd8\xff\xdb\x00\x43\x00"), bytes.Repeat([]byte{1}, 64),
		[]byte("\xff\xc4\x00\x14\x00\x01"), make([]byte, 16), []byte("\xff\xc2\x00\x11\x08"))
	file = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(file, side), side)
	file = append(file, 3, 1, sampling, 0, 2, 0x11, 0, 3, 0x11, 0)
	scan := append([]byte("\xff\xda\x00\x0c\x03\x01\x00\x02\x00\x03\x00\x00\x00\x00"), make([]byte, scanBytes)...)
	return slices.Concat(file, bytes.Repeat(scan, scans), []byte("\xff\xd9"))
}

func TestProgressiveJPEG(t *testing.T) {
	const full, halved = 0x11, 0x22
	formattest.Expect(t, formattest.Must(t, decode, progressiveJPEG(2, full, 64, 1)), map[string]string{"": "2×2[128 128 128 128]"})
	formattest.Refused(t, decode, progressiveJPEG(2, full, 65, 1), "65 scans is over the limit")
	formattest.Refused(t, decode, progressiveJPEG(5792, full, 1, 70000), "503 MB to decode, which is over the limit")
	formattest.Refused(t, decode, progressiveJPEG(5792, halved, 1, 70000), "251 MB to decode, which is over the limit")
	formattest.Refused(t, decode, progressiveJPEG(4896, halved, 1, 50000), "damaged") // 24 million pixels are within it
	large := progressiveJPEG(5792, halved, 1, 6e6)
	formattest.Refused(t, decode, large[:len(large)-2], "cut short")
}

func TestDecodeResized(t *testing.T) {
	for _, name := range decodedByPillow(t).Names {
		file := formattest.Fixture(t, name)
		got := formattest.Must(t, func(data []byte) (*frames.Grey, error) { return frames.DecodeResized(data, 11, 3) }, file)
		if want := formattest.Must(t, frames.Decode, file).Resize(11, 3); !slices.Equal(got.Pix, want.Pix) {
			t.Errorf("%s gives %v, want %v", name, got.Pix, want.Pix)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range decodedByPillow(f).Names {
		f.Add(formattest.Fixture(f, name))
	}
	f.Add(runLengthBMP)
	for _, file := range orientedFiles(6) {
		f.Add(file)
	}
	f.Add(progressiveJPEG(2, 0x22, 2, 1))
	for file := range netpbmFiles {
		f.Add([]byte(file))
	}
	formattest.Fuzz(f, decode)
}
