package delimited_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/delimited"
	"repro/internal/formats/formattest"
	"repro/internal/property"
)

var manifests = map[string][2]int{ // the lines of the two rows
	"file,label,view\n\"a, b.csv\",walk,1\n#2.csv,run,\n":                                      {2, 3},
	"\ufeffClips, March;;\r\n;;\r\nfile;label;view;\r\na, b.csv; walk ;1;\r\n#2.csv;run;;\r\n": {4, 5},
	"sep=\t\n# made by hand\n\tfile\tlabel\tview\n\ta, b.csv\twalk\t1\n\n\t#2.csv\trun\t":      {4, 6},
	"Clip,,Camera\nfile,label,view\n\"a, b.csv\",walk,1\n#2.csv,run,\n":                        {3, 4},
}

func TestReadTable(t *testing.T) {
	for file, lines := range manifests {
		want := delimited.Table{Header: []string{"file", "label", "view"}, Rows: []delimited.Row{
			{Line: lines[0], Cells: []string{"a, b.csv", "walk", "1"}}, {Line: lines[1], Cells: []string{"#2.csv", "run", ""}},
		}}
		if got := formattest.Must(t, delimited.ReadTable, []byte(file)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", file, got)
		}
	}
}

func TestChoiceOfSeparator(t *testing.T) {
	for file, want := range map[string]string{
		"file label\n\"a b\"  walk\n":   `{[file label] [{2 [a b walk]}]}`,
		"file\tlabel\na;a\t\"a\n;a\"\n": "{[file label] [{2 [a;a a\n;a]}]}",
		"file\na b\nc d\n":              `{[file] [{2 [a b]} {3 [c d]}]}`,
	} {
		if got := fmt.Sprint(formattest.Must(t, delimited.ReadTable, []byte(file))); got != want {
			t.Errorf("%q gives %s", file, got)
		}
	}
}

func TestReadTableRefusals(t *testing.T) {
	for file, want := range map[string]string{
		",,":                            "empty",
		"file,label\na,b\nc\n":          "line 3 has 1 cells but the header on line 1 has 2",
		"file,label\na,b\nc,d\ne,f,g\n": "line 4 has 3 cells",
		"file,label\na,Zo\xeb\n":        "line 2: \"Zo\\xeb\" is not UTF-8",
		"file,label\na,b\n\"a\"b,c\n":   "line 3: text follows",
		strings.Repeat("a\n", 1e6):      "over the limit",
	} {
		formattest.Refused(t, delimited.ReadTable, []byte(file), want)
	}
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		header := []string{"file", "label", "view", "group"}[:rapid.IntRange(2, 4).Draw(t, "width")]
		cells := rapid.StringMatching(`[a-cé]([a-c ,;"\n]{0,4}[a-c"])?`)
		rows := rapid.SliceOfN(rapid.SliceOfN(cells, len(header), len(header)), 1, 6).Draw(t, "rows")
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "CRLF")
		if err := w.WriteAll(append([][]string{header}, rows...)); err != nil {
			t.Fatal(err)
		}
		table := formattest.Must(t, delimited.ReadTable, file.Bytes())
		var got [][]string
		for _, row := range table.Rows {
			got = append(got, row.Cells)
		}
		if fmt.Sprintf("%q%q", table.Header, got) != fmt.Sprintf("%q%q", header, rows) {
			t.Fatalf("%q gives %q, %q", file.String(), table.Header, got)
		}
	})
}

func FuzzReadTable(f *testing.F) {
	for file := range manifests {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table, _ := delimited.ReadTable(data)
		for _, row := range table.Rows {
			if len(row.Cells) != len(table.Header) {
				t.Fatalf("line %d has %d cells under %d names", row.Line, len(row.Cells), len(table.Header))
			}
		}
	})
}
