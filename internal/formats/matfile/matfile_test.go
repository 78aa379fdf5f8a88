package matfile_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/matfile"
	"repro/internal/formats/matfile/mattest"
	"repro/internal/property"
)

const cube = "2×3×2[0 1 2 3 4 5 6 7 8 9 10 11]"

var soundFixtures = []string{"v6.mat", "v7.mat", "v73.mat", "plain.h5", "latest.h5", "v4.mat"}

func expect(t *testing.T, fixture string, want map[string]string) {
	t.Helper()
	formattest.Expect(t, formattest.Must(t, matfile.Read, formattest.Fixture(t, fixture)), want)
}

func TestEveryVersionGivesTheSameValues(t *testing.T) {
	want := map[string]string{
		"i1": "1×3[-128 1 127]", "u1": "1×3[0 1 255]", "i2": "1×3[-32768 1 32767]", "u2": "1×3[0 1 65535]",
		"i4": "1×3[-2.147483648e+09 1 2.147483647e+09]", "u4": "1×3[0 1 4.294967295e+09]",
		"i8": "1×3[-9.223372036854776e+18 1 9.223372036854776e+18]", "u8": "1×3[0 1 1.8446744073709552e+19]",
		"cube": cube, "single": "1×2[0.5 -2]", "logical": "1×2[1 0]",
		"text": `"Zoë"`, "rows": `2×1("ab", "cde")`, "nothing": "0×3[]", "blank": `""`,
		"complex": "<complex numbers>", "sparse": "2×3[0 1.5 0 2 0 0]", "mask": "2×3[0 1 0 1 0 0]",
		"cell":   `2×2(1×1[1], "b", 0×0[], 1×1[4])`,
		"nested": `{z: 1×1[1], inner: {name: "x"}}`, "people.code": `2×2("a", "b", "c", "d")`, "people.2": `{id: 1×1[2], code: "b"}`,
	}
	for _, fixture := range soundFixtures[:3] {
		t.Run(fixture, func(t *testing.T) { expect(t, fixture, want) })
	}
	expect(t, "v73.mat", map[string]string{
		"empties": "1×2(0×0[], 0×0[])", "table": "<a MATLAB object such as a string, table or function>",
	})
}

func TestPlainHDF5(t *testing.T) {
	many := make([]int, 100)
	for i := range many {
		many[i] = i
	}
	expect(t, "plain.h5", map[string]string{
		"group.cube": cube, "again.cube": cube, "people.José": "scalar[4]", "people.9": "scalar[1]", "filtered": cube, "scalar": "scalar[2.5]", "flags": "2[1 0]", "many": fmt.Sprint("100", many),
		"names": `3("walk", "", "Zoë")`, "codes": `2("ab", "c")`, "unwritten": "2[0 0]", "gaps": "5[7 7 1 1 7]",
		"link": "<a soft or external HDF5 link>", "lzf": "<a compression other than gzip>",
	})
	expect(t, "latest.h5", map[string]string{
		"cube": cube, "marked": "2×3[0 1.5 0 2 0 0]",
		"chunked": "<chunks in the newer HDF5 format, or a virtual dataset>", "large.19": cube,
	})
	crowd := formattest.Must(t, matfile.Read, formattest.Fixture(t, "crowd.h5"))
	if names := slices.Compact(crowd.Names); len(names) != 1501 || names[1499] != "999" {
		t.Errorf("a group of 1,501 has %d names", len(names))
	}
}

func TestVersion4(t *testing.T) {
	expect(t, "v4.mat", map[string]string{
		"u1": "1×3[0 1 255]", "i2": "1×3[-32768 1 32767]", "u2": "1×3[0 1 65535]", "i4": "1×3[-2.147483648e+09 1 2.147483647e+09]",
		"single": "1×2[0.5 -2]", "matrix": "2×3[0 1.5 0 2 0 0]", "sparse": "2×3[0 1.5 0 2 0 0]",
		"text": `"Zoe"`, "rows": `2×1("ab", "cde")`, "nothing": "0×3[]", "complex": "<complex numbers>",
	})
	bigEndian, _ := binary.Append(nil, binary.BigEndian, []uint32{1020, 1, 1, 0, 4, 'x' << 24, 7})
	formattest.Expect(t, formattest.Must(t, matfile.Read, bigEndian), map[string]string{"": "{x: 1×1[7]}"})
}

func drawValue(t *rapid.T, depth int) array.Value {
	switch kind := rapid.IntRange(0, min(depth+1, 3)).Draw(t, "kind"); kind {
	case 0:
		a := formattest.Arrays(2, 3).Draw(t, "array")
		for i, x := range a.Data {
			a.Data[i] = float64(float32(x)) // so that Single loses nothing
		}
		return array.Value{Array: a}
	case 1:
		return array.NewText(rapid.String().Draw(t, "text"))
	case 2:
		shape := rapid.SliceOfN(rapid.IntRange(0, 2), 2, 3).Draw(t, "shape")
		return array.NewList(shape, drawValues(t, array.Count(shape), depth-1))
	}
	return drawStruct(t, depth-1)
}

func drawValues(t *rapid.T, count, depth int) []array.Value {
	values := make([]array.Value, count)
	for i := range values {
		values[i] = drawValue(t, depth)
	}
	return values
}

func drawStruct(t *rapid.T, depth int) array.Value {
	names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-z]\w{0,12}`), 0, 4, rapid.ID).Draw(t, "names")
	return array.NewStruct(names, drawValues(t, len(names), depth))
}

func TestRoundTrip(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		root, options := drawStruct(t, 3), rapid.Make[mattest.Options]().Draw(t, "options")
		got := formattest.Outline(formattest.Must(t, matfile.Read, mattest.Encode(root, options)))
		if want := formattest.Outline(root); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestDamageNeverPanics(t *testing.T) {
	for _, name := range soundFixtures {
		file := formattest.Fixture(t, name)
		property.Check(t, func(r *rapid.T) {
			if v, err := matfile.Read(formattest.Damage(r, file)); err == nil {
				formattest.WellFormed(t, v)
			}
		})
	}
}

// The classes and types that the files below are made of.
const (
	cell, sparse, double, bytesClass, opaque = 1, 5, 6, 9, 17
	int8s, uint8s, int32s, doubles, matrix   = 1, 2, 5, 9, 14
)

var compressed = mattest.Options{Compress: true}

func fileOf(variables ...[]byte) []byte {
	return slices.Concat(mattest.Encode(array.Value{}, compressed), slices.Concat(variables...))
}

func sparseOf(shape, rows, starts []int) []byte {
	o := compressed
	return fileOf(o.Variable(o.Array(sparse, shape, "x", o.Element(int32s, o.Words(rows...)),
		o.Element(int32s, o.Words(starts...)), o.Element(uint8s, bytes.Repeat([]byte{1}, len(rows))))))
}

func TestFormsThatOnlyMATLABWrites(t *testing.T) {
	o := compressed
	const logical = 1 << 9
	file := fileOf(
		o.Array(double, []int{1, 2}, "narrow", append(o.Words(2<<16|uint8s), 3, 4, 0, 0)),
		o.Array(cell, []int{1, 1}, "unset", o.Words(matrix, 0)),
		o.Array(sparse|logical, []int{2, 1}, "mask", o.Element(int32s, o.Words(1)), o.Element(int32s, o.Words(0, 1)), o.Element(doubles, []byte{1})),
		o.Element(matrix, slices.Concat(o.Element(6, o.Words(opaque, 0)), o.Element(int8s, []byte("object")), o.Element(int8s, []byte("MCOS")))),
		o.Array(bytesClass, []int{1, 1}, "", o.Element(uint8s, []byte{0})),
	)
	formattest.Expect(t, formattest.Must(t, matfile.Read, file), map[string]string{
		"": "{narrow: 1×2[3 4], unset: 1×1(1×0[]), mask: 2×1[0 1], object: <a MATLAB object such as a string, table or function>}",
	})
}

func TestRefusals(t *testing.T) {
	o := compressed
	deep := o.Array(double, []int{0, 0}, "", o.Element(doubles, nil))
	for range 200 {
		deep = o.Array(cell, nil, "x", deep)
	}
	zeros := o.Array(bytesClass, []int{1 << 12, 1 << 13}, "x", o.Element(uint8s, make([]byte, 1<<25)))
	packed, v7, v73 := o.Variable(zeros), formattest.Fixture(t, "v7.mat"), formattest.Fixture(t, "v73.mat")
	wrongSum := slices.Clone(v7)
	wrongSum[len(v7)-1]++
	for _, c := range []struct {
		file []byte
		want string
	}{
		{formattest.Fixture(t, "v4.mat")[:25], "cut short"},
		{[]byte("# Created by Octave 8.4.0\n# name: x\n"), "Octave"},
		{[]byte("1.0 2.0\n"), "not a MAT file"},
		{v7[:len(v7)-3], "cut short"},
		{v73[:len(v73)/2], "cut short"},
		{wrongSum, "variable people: the file is damaged: zlib: invalid checksum"},
		{fileOf(o.Array(double, []int{1 << 30, 1 << 30}, "x", o.Element(doubles, nil))), "variable x: an array of 1073741824×1073741824"},
		{fileOf(o.Array(double, []int{16000, 16000}, "x", o.Element(doubles, nil))), "do not make an array"},
		{fileOf(o.Array(cell, []int{1 << 14, 1 << 14}, "x")), "cells, fields and strings"},
		{fileOf(o.Variable(deep)), "nesting"},
		{fileOf(o.Variable(zeros[:1000])), "cannot hold"},
		{fileOf(o.Variable(zeros[:len(zeros)-8])), "cut short"},
		{fileOf(o.Variable(slices.Concat(o.Array(cell, []int{0, 0}, "x"), zeros))), "more data than the stated size"},
		{fileOf(bytes.Repeat(packed, 9)), "268435456 numbers"},
		{fileOf(bytes.Repeat(packed, 64)), "decompressed data is over the limit"},
		{sparseOf([]int{2, 1}, []int{2}, []int{0, 1}), "indices"},
		{sparseOf([]int{2, 1}, []int{0}, []int{0, 2}), "indices"},
		{formattest.Fixture(t, "huge.h5"), "268435456 numbers"},
		{formattest.Fixture(t, "hollow.h5"), "stores only 100"},
		{formattest.Fixture(t, "false-chunk.h5"), "cannot hold"},
		{formattest.Fixture(t, "cycle.h5"), "contains itself"},
		{formattest.Fixture(t, "doubling.h5"), "cells, fields and strings"},
		{formattest.Fixture(t, "deep.h5"), "nesting"},
	} {
		formattest.Refused(t, matfile.Read, c.file, c.want)
	}
}

func TestSparseMatrixPastALimitSpoilsOnlyItself(t *testing.T) {
	o := compressed
	other := o.Array(bytesClass, []int{1, 1}, "y", o.Element(uint8s, []byte{7}))
	for want, file := range map[string][]byte{
		"268435456 numbers": sparseOf([]int{1 << 30, 1 << 30}, nil, nil),
		"stores only 1":     sparseOf([]int{1 << 27, 1}, []int{0}, []int{0, 1}),
	} {
		root := formattest.Must(t, matfile.Read, append(file, other...))
		formattest.Expect(t, root, map[string]string{"y": "1×1[7]"})
		if x := root.Items[0]; x.Kind != array.Unsupported || !strings.Contains(x.Text, want) {
			t.Errorf("x is %s", x.Describe())
		}
	}
}

func TestOctaveOverstatesShortText(t *testing.T) {
	const char, utf8 = 4, 16
	o := compressed
	overstated := func(a []byte) []byte { return slices.Concat(o.Words(matrix, len(a)-4), a[8:]) }
	text := overstated(o.Array(char, []int{3, 1}, "x", append(o.Words(3<<16|utf8), "abc\x00"...)))
	list := overstated(o.Array(cell, []int{1, 2}, "y", text, o.Words(matrix, 0)))
	formattest.Expect(t, formattest.Must(t, matfile.Read, fileOf(o.Variable(text), o.Variable(list))), map[string]string{
		"x": `3×1("a", "b", "c")`, "y": `1×2(3×1("a", "b", "c"), 1×0[])`,
	})
}

func TestLargeSparseMatrixLoads(t *testing.T) {
	const height = 5_000_000
	root := formattest.Must(t, matfile.Read, sparseOf([]int{height, 1}, []int{height - 1}, []int{0, 1}))
	if data := root.Items[0].Data; len(data) != height || data[height-1] != 1 {
		t.Errorf("got %d numbers", len(data))
	}
}

func FuzzV5(f *testing.F) { fuzzFrom(f, soundFixtures[:2]) }

func FuzzHDF5(f *testing.F) { fuzzFrom(f, soundFixtures[2:5]) }

func FuzzV4(f *testing.F) { fuzzFrom(f, soundFixtures[5:]) }

func fuzzFrom(f *testing.F, fixtures []string) {
	for _, name := range fixtures {
		f.Add(formattest.Fixture(f, name))
	}
	formattest.Fuzz(f, matfile.Read)
}
