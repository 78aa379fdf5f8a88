package delimited_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/formats/formattest"
	"repro/internal/property"
)

func read(data []byte) (array.Value, error) {
	a, err := delimited.Read(data)
	return array.Value{Array: a}, err
}

var dialects = []string{
	"1234.5,-2.5,3\n4.25,5.5,6\n",
	"\ufeff,,,\r\n1234.5, -2.5, 3,\r\n\r\n4.25, 5.5, 6,\r\n,,,",
	"1234.5\t-2.5\t3\r4.25\t5.5\t6\r\x1a",
	"   1.2345e+003  -2.5 \t 3\n   0.425D+01   5.5   6  \n",
	"1234,5;-2,5;3\n4,25;5,5;6\n",
	"1.234,5;\u22122,5;3\n4,25;5,5;6\n",
	"1\u00a0234,5\t-2,5\t3\n4,25\t5,5\t6\n",
	"1'234.5;-2.5;3\n4.25;5.5;6\n",
	"1234,5 -2,5 3\n4,25 5,5 6\n",
	`"1234,5","-2,5","3"` + "\n" + `"4,25","5,5","6"`,
	`"1,234.5",-2.5,3` + "\n4.25,5.5,6\n",
	"sep=|\n1234.5|-2.5|3\n4.25|5.5|6\n",
	"Walk 3; 5\" step,,\n2024-01-02\n\n\"x\n(m)\",y1,1_z\nm,-,s\n1234.5,-2.5,3\n# pause, \"\n% 1,2,3\n4.25,5.5,6\n// end\n",
	",,x,y,z\n,,1234.5,-2.5,3\n,,4.25,5.5,6\n",
	",x,y,z\n0,1234.5,-2.5,3\n1,4.25,5.5,6\n",
	",0,1,2\n0,1234.5,-2.5,3\n1,4.25,5.5,6\n",
	"0,1,2\n1234.5,-2.5,3\n4.25,5.5,6\n",
	"Unnamed: 0,x,y,z\n0,1234.5,-2.5,3\n1,4.25,5.5,6\n",
	`"V1" "V2" "V3"` + "\n" + `"1" 1234.5 -2.5 3` + "\n" + `"2" 4.25 5.5 6`,
}

func TestDialectsGiveTheCleanResult(t *testing.T) {
	for i, file := range dialects {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			formattest.Expect(t, formattest.Must(t, read, []byte(file)), map[string]string{"": "2×3[1234.5 -2.5 3 4.25 5.5 6]"})
		})
	}
}

func TestLookalikesStayData(t *testing.T) {
	for file, want := range map[string]string{
		"1.234\n5.678\n":           "2×1[1.234 5.678]",
		"1.234\t5.678\n":           "1×2[1.234 5.678]",
		"1,234;5,678\n":            "1×2[1.234 5.678]",
		"1,234\n5,678\n":           "2×2[1 234 5 678]",
		"sep=;\n1,5\n2,5\n":        "2×1[1.5 2.5]",
		"1,2,3\n4,5,6\n":           "2×3[1 2 3 4 5 6]",
		"0 1 2":                    "1×3[0 1 2]",
		"0.0,1,2\n3,4,5\n":         "2×3[0 1 2 3 4 5]",
		"t,x\n0,1\n1,2\n2,.5\n3,4": "4×2[0 1 1 2 2 0.5 3 4]",
	} {
		formattest.Expect(t, formattest.Must(t, read, []byte(file)), map[string]string{"": want})
	}
}

func TestNamesAndBreaks(t *testing.T) {
	for file, want := range map[string]string{
		"x,y\n\n1,2\n\n\n3,4\n5,6\n  \n7,8\n\n": "{[x y] [1 3]}",
		",x,y\n0,1,2\n1,3,4\n":                  "{[x y] []}",
		`"V1" "V2"` + "\n" + `"1" 5 6`:          "{[V1 V2] []}",
		"A title\n1,2\n# note\n3,4\n":           "{[] []}",
	} {
		if got := fmt.Sprint(*formattest.Must(t, delimited.Read, []byte(file)).Table); got != want {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
	}
}

func TestGapsAreNaNOnlyOnRequest(t *testing.T) {
	gaps := delimited.Options{Gaps: true}.Read
	for file, want := range map[string]string{
		"NaN 2.5\n3 4\n-nan NA\n":      "[NaN 2.5 3 4 NaN NaN]",
		"x,y,z\n,2,\n,,\n\n4,,6\n":     "[NaN 2 NaN NaN NaN NaN 4 NaN 6]",
		",x,y\n0,,\n1,3,4\n":           "[NaN NaN 3 4]",
		"1,5;2;3\n;;6\n7;8;\n":         "[1.5 2 3 NaN NaN 6 7 8 NaN]",
		"x\n1\n\"\"\n3\n":              "[1 NaN 3]",
		"0,1,2\n.5,.5,.5\n,,\n1,2,3\n": "[0.5 0.5 0.5 NaN NaN NaN 1 2 3]",
	} {
		if got := fmt.Sprint(formattest.Must(t, gaps, []byte(file)).Data); got != want {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
		formattest.Refused(t, delimited.Read, []byte(file), "fill_missing")
	}
	for file, want := range map[string]string{
		"1,2,3\n4,5\n": "line 2 has 2 values", "1,2\n3,x\n": `"x"`,
		",2\n3,4\n": "line 1, column 1 is empty", "x,y,z\n1,2,inf\n4,5,\n": `line 2, column 3: "inf"`,
	} {
		formattest.Refused(t, gaps, []byte(file), want)
	}
}

func TestLiteralKeepsWhatMayBeAnIndex(t *testing.T) {
	literal := delimited.Options{Literal: true}.Read
	for file, want := range map[string]string{
		"0,1.5\n1,2.5\n2,3.5\n3,4.5\n": "[0 1.5 1 2.5 2 3.5 3 4.5]",
		"0\n3\n1\n":                    "[0 3 1]",
	} {
		if got := fmt.Sprint(formattest.Must(t, literal, []byte(file)).Data); got != want {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
	}
}

func TestAmbiguityAndDamageAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		"\n# nothing\n":                      "no numbers",
		"1.5,2.O,3\n4,5,6\n":                 `line 1, column 2: "2.O"`,
		"l.5\n2.5\n":                         `line 1, column 1: "l.5"`,
		"x,y\nNA,NA\n1,2\n":                  `line 2, column 1: "NA"`,
		"x,y\n-,-\n1,2\n":                    `line 2, column 1: "-"`,
		"1,2,x\n4,5,6,7\n":                   `line 1, column 3: "x"`,
		"1,2\n#N/A,3\n4,5\n":                 `line 2, column 1: "#N/A"`,
		"1,2\n####,3\n4,5\n":                 `line 2, column 1: "####"`,
		"1,2\n3,NaN\n":                       `line 2, column 2: "NaN" is not a finite number`,
		"1,2\n3,1e999\n":                     "line 2, column 2",
		"1,5;2\n2,5;x\n":                     `line 2, column 2: "x"`,
		"1.5;2\n2,5;3\n":                     "another decimal mark",
		"a,b\n.5,.5\n,\n1,2\n":               "line 3 has only empty cells",
		"a\tb\n\t\n1\t2\n":                   "line 2 has only empty cells",
		"a\n1\n\"\"\n2\n":                    "line 3 has only empty cells",
		"1,2,3\n4,,6\n":                      "line 2, column 2 is empty",
		",5,3\n4,5,6\n":                      "line 1, column 1 is empty",
		"x,y,z\n1,2,\n4,5,\n":                "line 2, column 3 is empty",
		"7,2,3\n4,5\n":                       "line 2 has 2 values but line 1 has 3",
		"7,2\n3,4\nTotal,6\n":                `line 3, column 1: "Total"`,
		"x,label\n1,walk\n2,run\n":           `line 2, column 2: "walk"`,
		"1,234\t5\n6\t7\n":                   `"1,234" may be 1234 or 1.234`,
		"1.234;5\n6;7\n":                     `"1.234" may be 1.234 or 1234`,
		"x,y\n1,5,2,5\n":                     "line 1 names 2 columns but line 2 has 4",
		"0\n3\n3\n1\n":                       "the header that pandas gives",
		"0,1,2\n5,4,3\n":                     "may be data or column numbers",
		",x\n5,1.5\n9,2.5\n":                 "does not count the rows",
		"0,1.5\n1,2.5\n2,3.5\n3,4.5\n":       "may be an index",
		"1,2\n\"3,4\n5,6\n":                  "line 2: a quote is never closed",
		strings.Repeat(",", 2e6):             "columns",
		strings.Repeat("title\n", 1e6) + "1": "no row holds only numbers",
	} {
		formattest.Refused(t, read, []byte(file), want)
	}
}

func TestAnyDialectRoundTrips(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		a := formattest.Arrays(2, 2).Draw(t, "table")
		separator := rapid.SampledFrom([]string{",", ", ", ";", "\t", "  ", "|"}).Draw(t, "separator")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n", separator + "\n", "\n# note\n"}).Draw(t, "ending")
		quote := rapid.SampledFrom([]string{"", `"`}).Draw(t, "quote")
		mark := "."
		if a.Shape[1] > 1 && (separator[0] != ',' || quote != "") && rapid.Bool().Draw(t, "decimal comma") {
			mark = ","
		}
		var file strings.Builder
		if rapid.Bool().Draw(t, "header") {
			file.WriteString("Title" + ending + strings.Join(slices.Repeat([]string{"x"}, a.Shape[1]), separator) + ending)
		}
		for row := range slices.Chunk(a.Data, a.Shape[1]) {
			var cells []string
			for _, x := range row {
				cells = append(cells, quote+strings.Replace(fmt.Sprintf("%.16e", x), ".", mark, 1)+quote)
			}
			file.WriteString(strings.Join(cells, separator) + ending)
		}
		if got := formattest.Must(t, delimited.Read, []byte(file.String())); !slices.Equal(got.Shape, a.Shape) || !slices.Equal(got.Data, a.Data) {
			t.Fatalf("%q gives %v", file.String(), got)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, file := range dialects {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := (delimited.Options{Gaps: true}).Read(data); err == nil {
			formattest.WellFormed(t, array.Value{Array: a})
		}
		v, err := read(data)
		if err != nil {
			return
		}
		formattest.WellFormed(t, v)
		if len(v.Data) == 0 || slices.ContainsFunc(v.Data, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			t.Fatalf("got %v", v.Data)
		}
	})
}
