package jsonarray_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/jsonarray"
	"repro/internal/property"
)

var documents = map[string]string{
	"\ufeff[[1, 2],\r\n [3, 4e0]]":                "2×2[1 2 3 4]",
	`{"b": "\u00e9\"", "a": {"n": -0.5, "": []}}`: `{b: "é\"", a: {n: scalar[-0.5], : 0[]}}`,
	`[[1, 2], [3]]`:                               "2(2[1 2], 1[3])",
	`[[1], 2]`:                                    "2(1[1], scalar[2])",
	`[1, [2]]`:                                    "2(scalar[1], 1[2])",
	`[[], [[]]]`:                                  "2(0[], 1×0[])",
	`[[[]], [1]]`:                                 "2(1×0[], 1[1])",
	`[[], []]`:                                    "2×0[]",
	`[1, null]`:                                   "2(scalar[1], <null>)",
	`[true, false, NaN, -Infinity]`:               "4[1 0 NaN -Inf]",
	`[{"x": 1}, "a"]`:                             `2({x: scalar[1]}, "a")`,
}

func TestRead(t *testing.T) {
	for document, want := range documents {
		formattest.Expect(t, formattest.Must(t, jsonarray.Read, []byte(document)), map[string]string{"": want})
	}
}

func nest(shape []int, data []float64) any {
	if len(shape) == 0 {
		return data[0]
	}
	var list []any
	for part := range slices.Chunk(data, len(data)/shape[0]) {
		list = append(list, nest(shape[1:], part))
	}
	return list
}

func TestReadsWhatEncodingJSONWrites(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a, key := formattest.Arrays(0, 4).Draw(t, "array"), rapid.String().Draw(t, "key")
		data, err := json.MarshalIndent(map[string]any{key: nest(a.Shape, a.Data)}, "", "\t")
		if err != nil {
			t.Fatal(err)
		}
		want := array.NewStruct([]string{key}, []array.Value{{Array: a}})
		if got := formattest.Outline(formattest.Must(t, jsonarray.Read, data)); got != formattest.Outline(want) {
			t.Fatalf("got %s", got)
		}
	})
}

func TestRefusals(t *testing.T) {
	for document, want := range map[string]string{
		"":                 "the file ends",
		"[1,\n2,\n]":       `line 3: expected a JSON value, found "]"`,
		"[1 2]":            "a comma or ]",
		"[1,05]":           `found "05]"`,
		"[1e999]":          "1e999",
		"[1]\n[2]":         "line 2: expected the end",
		`{"a": 1, "a": 2}`: "appears twice",
		`{'a': 1}`:         "double quotes",
		`["a\`:             "the string",
		"[\"\xe9\"]":       "not UTF-8",

		strings.Repeat("[", 1e6):                                  "nesting",
		"[" + strings.Repeat(`null,`, 1e6):                        "over the limit",
		strings.Repeat(`{"a":`, 1e5):                              "nesting",
		"[" + strings.Repeat(`0,`, 1e6) + "null]":                 "over the limit",
		strings.Repeat("[", 60) + strings.Repeat("1,", 3e5) + "x": `found "x"`,
	} {
		formattest.Refused(t, jsonarray.Read, []byte(document), want)
	}
}

func FuzzRead(f *testing.F) {
	for document := range documents {
		f.Add([]byte(document))
	}
	formattest.Fuzz(f, jsonarray.Read)
}
