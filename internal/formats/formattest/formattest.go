// Package formattest holds what the tests of the file readers share.
package formattest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
)

// Outline writes a value in full on one line, such as {x: 2×1[1 2], names: 1("a")}.
func Outline(v array.Value) string {
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		if items[i] = Outline(item); v.Kind == array.Struct {
			items[i] = v.Names[i] + ": " + items[i]
		}
	}
	switch v.Kind {
	case array.Numeric:
		return array.FormatShape(v.Shape) + fmt.Sprint(v.Data)
	case array.Text:
		return strconv.Quote(v.Text)
	case array.List:
		return array.FormatShape(v.Shape) + "(" + strings.Join(items, ", ") + ")"
	case array.Struct:
		return "{" + strings.Join(items, ", ") + "}"
	}
	reason, _, _ := strings.Cut(v.Text, ";")
	return "<" + reason + ">"
}

// Expect checks the outline of what each path of want names in root.
func Expect(tb testing.TB, root array.Value, want map[string]string) {
	tb.Helper()
	for path, outline := range want {
		if v, err := root.Lookup(path); err != nil {
			tb.Error(err)
		} else if got := Outline(v); got != outline {
			tb.Errorf("%s is %.300s, want %.300s", path, got, outline)
		}
	}
}

// WellFormed checks that every part of a value has as many elements as its shape or names say.
func WellFormed(tb testing.TB, v array.Value) {
	tb.Helper()
	if v.Kind == array.Numeric && len(v.Data) != array.Count(v.Shape) ||
		v.Kind == array.List && len(v.Items) != array.Count(v.Shape) ||
		v.Kind == array.Struct && len(v.Items) != len(v.Names) {
		tb.Fatalf("kind %d has shape %v, %d numbers, %d items and %d names", v.Kind, v.Shape, len(v.Data), len(v.Items), len(v.Names))
	}
	for _, item := range v.Items {
		WellFormed(tb, item)
	}
}

// Refused checks that read fails with a message that holds want, having allocated
// less than 200 MB in all. The test must not be parallel.
func Refused[T any](tb testing.TB, read func([]byte) (T, error), data []byte, want string) {
	tb.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := read(data)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("reading %.60q: got error %v, want one with %q", data, err, want)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 200e6 {
		tb.Errorf("refusing %.60q (%s) allocated %d MB", data, want, allocated/1e6)
	}
}

// Fixture returns a file of the package's testdata folder.
func Fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Must returns what read makes of data, and ends the test if it fails.
func Must[T any](tb rapid.TB, read func([]byte) (T, error), data []byte) T {
	tb.Helper()
	value, err := read(data)
	if err != nil {
		tb.Fatalf("reading %.200q: %v", data, err)
	}
	return value
}

// Arrays generates small arrays of finite numbers with minAxes to maxAxes axes.
func Arrays(minAxes, maxAxes int) *rapid.Generator[array.Array] {
	return rapid.Custom(func(t *rapid.T) array.Array {
		shape := rapid.SliceOfN(rapid.IntRange(1, 5), minAxes, maxAxes).Draw(t, "shape")
		count := array.Count(shape)
		return array.Array{Shape: shape, Data: rapid.SliceOfN(rapid.Float64(), count, count).Draw(t, "data")}
	})
}

// Fuzz checks that read gives an error or a well-formed value for any input.
func Fuzz(f *testing.F, read func([]byte) (array.Value, error)) {
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := read(data); err == nil {
			WellFormed(t, v)
		}
	})
}

// Damage returns a copy of a file with a few bytes changed, and sometimes cut short.
func Damage(t *rapid.T, file []byte) []byte {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "damage"), 0))
	file = slices.Clone(file)
	for range 1 + len(file)/2000 {
		file[random.IntN(len(file))] = []byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
	}
	if random.IntN(10) == 0 {
		return file[:random.IntN(len(file))]
	}
	return file
}
