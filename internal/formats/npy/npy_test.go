package npy_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/npy"
	"repro/internal/property"
)

const cube = "2×3×2[0 1 2 3 4 5 6 7 8 9 10 11]"

func TestReadsWhatNumPyWrites(t *testing.T) {
	want := map[string]string{
		"i1": "3[-128 1 127]", "u1": "3[0 1 255]", "i2": "3[-32768 1 32767]", "u4": "3[0 1 4.294967295e+09]",
		"i8": "3[-9.223372036854776e+18 1 9.223372036854776e+18]", "u8": "3[0 1 1.8446744073709552e+19]",
		"half": "5[-2.5 5.960464477539063e-08 65504 +Inf NaN]",
		"bool": "2[1 0]", "scalar": "scalar[2.5]", "empty": "0×3[]", "layer.weight": "1[1]",
		"labels": `2×2("walk", "é", "", "跑😀")`, "bytes": `2("ab", "c")`, "title": `"one"`,
		"complex": "<complex numbers>", "records": "<a structured array>", "dates": "<the NumPy type M8>",
		"objects": "<pickled Python objects, which are never loaded>",
	}
	for code := range strings.FieldsSeq("i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8") {
		for _, form := range []string{"_little_C", "_little_F", "_big_C", "_big_F"} {
			want[code+form] = cube
		}
	}
	formattest.Expect(t, formattest.Must(t, npy.ReadNPZ, formattest.Fixture(t, "types.npz")), want)
	formattest.Expect(t, formattest.Must(t, npy.Read, formattest.Fixture(t, "version3.npy")), map[string]string{"": cube})
}

func TestArchiveRoundTrip(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a := formattest.Arrays(0, 4).Draw(t, "array")
		labels := rapid.SliceOf(rapid.StringMatching(`[^\x00]{0,5}`)).Draw(t, "labels")
		write := func(floats npy.Data) []byte {
			var file bytes.Buffer
			archive := npy.NewArchive(&file)
			if err := errors.Join(archive.Add("x", floats), archive.Add("y", npy.Strings(labels)),
				archive.Add("n", npy.Ints([]int{2}, []int{-3, 1 << 40})), archive.Close()); err != nil {
				t.Fatal(err)
			}
			return file.Bytes()
		}
		file := write(npy.Floats(a.Shape, a.Data))
		if !bytes.Equal(file, write(npy.FloatBlocks(a.Shape, slices.Chunk(a.Data, 3)))) {
			t.Fatal("the same arrays gave other bytes")
		}
		want := array.NewStruct([]string{"x", "y", "n"}, []array.Value{
			{Array: a}, array.NewTexts([]int{len(labels)}, labels), array.NewNumeric([]int{2}, []float64{-3, 1 << 40}),
		})
		if got := formattest.Outline(formattest.Must(t, npy.ReadNPZ, file)); got != formattest.Outline(want) {
			t.Fatalf("got %s", got)
		}
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteReportsFailure(t *testing.T) {
	if err := npy.Write(io.Discard, npy.Floats([]int{2, 2}, []float64{1})); err == nil {
		t.Error("one value made a 2×2 array")
	}
	if err := npy.Write(fullDisk{}, npy.Floats([]int{10000}, make([]float64, 10000))); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("writing to a full disk: %v", err)
	}
}

func header(dtype, shape string) []byte {
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-118s", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", dtype, shape))
}

// archiveOf returns an NPZ file of copies of a member that states the given size.
func archiveOf(t *testing.T, content []byte, size uint64, copies int) []byte {
	var compressed, file bytes.Buffer
	deflater, _ := flate.NewWriter(&compressed, flate.BestSpeed)
	_, _ = deflater.Write(content)
	_ = deflater.Close()
	archive := zip.NewWriter(&file)
	for i := range copies {
		w, err := archive.CreateRaw(&zip.FileHeader{
			Name: fmt.Sprint(i, ".npy"), Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(content),
			CompressedSize64: uint64(compressed.Len()), UncompressedSize64: size,
		})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write(compressed.Bytes())
	}
	_ = archive.Close()
	return file.Bytes()
}

func TestRefusals(t *testing.T) {
	for want, file := range map[string][]byte{
		"pickled":             formattest.Fixture(t, "objects.npy"),
		"not an NPY":          []byte("1,2,3\n4,5,6\n"),
		"header is damaged":   header("<f8", "x"),
		"header is over":      []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
		"268435456 numbers":   header("<f8", "4294967296, 4294967296"),
		"cut short":           header("<f8", "16000, 16000"),
		"array of -1":         header("<f8", "-1,"),
		"fields and strings":  header("<U0", "100000000,"),
		"several arrays were": append(header("|u1", "1,"), 1, 2),
	} {
		formattest.Refused(t, npy.Read, file, want)
	}

	zeros := append(header("|u1", "33554432,"), make([]byte, 1<<25)...)
	size := uint64(len(zeros))
	formattest.Refused(t, npy.ReadNPZ, archiveOf(t, zeros, size, 9), "268435456 numbers")
	formattest.Refused(t, npy.ReadNPZ, archiveOf(t, zeros, size, 65), "decompressed data is over the limit")
	formattest.Refused(t, npy.ReadNPZ, archiveOf(t, zeros[:size-1], size, 1), "damaged")
	formattest.Refused(t, npy.ReadNPZ, archiveOf(t, zeros[:200], size, 1), "cannot hold")
	formattest.Refused(t, npy.ReadNPZ, archiveOf(t, append(header("|u1", "1,"), zeros...), 129, 1), "damaged")
}

func TestHighlyCompressedArrayLoads(t *testing.T) {
	const count = 5_000_000
	content := append(append(header("|u1", fmt.Sprint(count)), make([]byte, count-1)...), 7)
	root := formattest.Must(t, npy.ReadNPZ, archiveOf(t, content, uint64(len(content)), 1))
	if data := root.Items[0].Data; len(data) != count || data[count-1] != 7 {
		t.Errorf("got %d numbers", len(data))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(formattest.Fixture(f, "version3.npy"))
	f.Add(append(header(">U1", "1,"), 0, 0, 0, 'a'))
	formattest.Fuzz(f, npy.Read)
}

func FuzzReadNPZ(f *testing.F) {
	f.Add(formattest.Fixture(f, "types.npz"))
	formattest.Fuzz(f, npy.ReadNPZ)
}
