package strictyaml

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"repro/internal/property"
)

type Shared struct {
	View string `yaml:"view"`
}

type schedule struct {
	First int `yaml:"first"`
	Last  int `yaml:"last"`
}

func (s schedule) Validate() error {
	if s.Last < s.First {
		return errors.New("last: comes before first")
	}
	return nil
}

type options struct {
	Shared   `yaml:",inline"`
	Epochs   int            `yaml:"epochs" min:"1"`
	Rate     float64        `yaml:"rate" above:"0"`
	Seed     uint64         `yaml:"seed"`
	Update   string         `yaml:"update" enum:"psd,frozen"`
	Dims     []int          `yaml:"dims" min:"2"`
	AllViews bool           `yaml:"all_views"`
	Schedule *schedule      `yaml:"schedule"`
	Params   map[string]any `yaml:"params"`
}

func defaults() options { return options{Epochs: 100, Rate: 0.01, Update: "psd"} }

func read(text string) (options, error) {
	o := defaults()
	root, err := Parse("f.yaml", []byte(text))
	if err == nil {
		err = InFile("f.yaml", Decode(root, &o))
	}
	return o, err
}

func TestWaysOfWritingOneFile(t *testing.T) {
	const clean = "view: '03'\nepochs: 10\nrate: 0.001\nupdate: frozen\ndims: [60]\nall_views: true\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := options{Shared: Shared{"03"}, Epochs: 10, Rate: 0.001, Update: "frozen", Dims: []int{60}, AllViews: true}
	for name, text := range map[string]string{
		"clean":           clean,
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"document marks":  "---\n" + clean + "---\n",
		"YAML 1.2":        "\ufeff# by an editor\r\n\r\n%YAML 1.2\r\n---\n" + clean + "...\n",
		"typed loosely":   "View: 03\nEPOCHS: 010\nrate: 0,001\nupdate: Frozen\ndims: 60\nall-views: yes\n",
		"exponents":       "view: '03'\nepochs: 1e1\nrate: 1e-3\nupdate: frozen\ndims: [60.0]\nall_views: True\n",
		"merge key":       "<<: [{view: '03', epochs: 7}, {view: x, dims: [60]}]\nepochs: 10\nrate: 0.001\nupdate: frozen\nall_views: true\n",
	} {
		if got, err := read(text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"rate: 1\nepocs: 5":                    `f.yaml:2: unknown key "epocs"; did you mean "epochs"?`,
		"schedule:\n  first: 1\n  lats: 2":     `f.yaml:3: schedule: unknown key "lats"; did you mean "last"?`,
		"schedule:\n  first: 3\n  last: 2":     `f.yaml:3: schedule: last: comes before first`,
		"epochs: 0.5":                          `f.yaml:1: epochs: must be at least 1, not 0.5`,
		"epochs: 2.5":                          `f.yaml:1: epochs: expected a whole number, but found 2.5`,
		"epochs: 1,000":                        `f.yaml:1: epochs: 1,000 is ambiguous; write 1000 or 1.000`,
		"epochs: 1e30":                         `f.yaml:1: epochs: 1e+30 is out of range`,
		"epochs:":                              `f.yaml:1: epochs: expected a single value, but found nothing`,
		"seed: -1":                             `f.yaml:1: seed: -1 is out of range`,
		"rate: .nan":                           `f.yaml:1: rate: expected a number, but found ".nan"`,
		"rate: inf":                            `f.yaml:1: rate: expected a number, but found "inf"`,
		"{rate: 1,5}":                          `f.yaml:1: "5" follows a comma and has no key; write decimals with a point, and lists in [ ]`,
		"{epochs:5}":                           `f.yaml:1: "epochs:5" is not a key and a value; write a colon and a space between them`,
		"dims: [4,\n  1]":                      `f.yaml:2: dims: must be at least 2, not 1`,
		"update: frozn":                        `f.yaml:1: update: unknown value "frozn"; did you mean "frozen"?`,
		"rate: 1\nrate: 2":                     `f.yaml:2: "rate" is already set on line 1`,
		"rate: 1\nRate: 2":                     `f.yaml:2: "rate" is already set on line 1`,
		"rate: 1\n---\nrate: 2":                `f.yaml:2: a second document starts here; remove the --- line`,
		"# nothing":                            `f.yaml: the file is empty`,
		"- 1":                                  `f.yaml:1: expected keys and values, but found a list of 1`,
		"schedule:\n\tfirst: 1":                `f.yaml:2: found character that cannot start any token: the line is indented with a tab; use spaces`,
		"rate: 1\nview: {label}/*.csv":         `f.yaml:2: did not find expected key: put quotes around a value that starts with { or *`,
		"rate: 1\nview: \"C:\\Users\\me\"":     `f.yaml:2: did not find expected hexdecimal number: a backslash in double quotes starts an escape; use / or single quotes`,
		"view: caf\xe9 au lait":                `f.yaml: invalid trailing UTF-8 octet: save the file as UTF-8`,
		"params: &loop {again: *loop}":         `f.yaml:1: with its aliases expanded, the file exceeds 500000 values or 64 levels`,
		strings.Repeat("#", MaxBytes+1) + "\n": `f.yaml: the file is larger than the limit of 4 MiB`,
	} {
		if _, err := read(text); err == nil || err.Error() != want {
			t.Errorf("%.40q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAliasesCannotMultiply(t *testing.T) {
	var text strings.Builder
	text.WriteString("params:\n  a0: &a0 [x, x]\n")
	for i := 1; i < 28; i++ {
		fmt.Fprintf(&text, "  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	if _, err := read(text.String()); err == nil || !strings.Contains(err.Error(), "exceeds") {
		t.Errorf("got %v", err)
	}
}

func TestPlainFormDecodesToTheSameOptions(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want := options{
			Shared: Shared{rapid.StringMatching(`[ -~]*`).Draw(t, "view")},
			Epochs: rapid.IntRange(1, math.MaxInt).Draw(t, "epochs"), Rate: rapid.Float64Range(1e-300, 1e300).Draw(t, "rate"),
			Seed: rapid.Uint64().Draw(t, "seed"), Update: "frozen", AllViews: rapid.Bool().Draw(t, "all"),
			Dims: rapid.SampledFrom([][]int{nil, {}, {80, 30}}).Draw(t, "dims"),
		}
		text, err := yaml.Marshal(Plain(want))
		if got, readErr := read(string(text)); err != nil || readErr != nil || !cmp.Equal(got, want) {
			t.Fatalf("%s gave %+v, %v, %v", text, got, err, readErr)
		}
	})
}

func TestKeyedLeavesOutWhatCannotChangeAResult(t *testing.T) {
	got := Keyed(&struct {
		Rate    float64
		Timeout int `key:"-"`
	}{0.5, 3})
	if want := map[string]any{"rate": 0.5}; !cmp.Equal(got, any(want)) {
		t.Errorf("got %v", got)
	}
}

func TestCheckAppliesTagsToGoValues(t *testing.T) {
	o := defaults()
	if err := Check(&o); err != nil {
		t.Fatal(err)
	}
	o.Rate = -1
	if err := Check(&o); err == nil || err.Error() != "rate: must be above 0, not -1" {
		t.Errorf("got %v", err)
	}
	o.Update = "Frozen"
	if err := Check(&o); err == nil || err.Error() != `update: unknown value "Frozen"; did you mean "frozen"?` {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("epochs: 3\nschedule: &s {first: 1, last: 2}\nparams: {<<: *s, k: [1, a, ~]}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if o, err := read(text); err == nil && o.Update != "" && o.Update != "psd" && o.Update != "frozen" {
			t.Errorf("accepted %+v", o)
		}
	})
}

// opaque decodes itself into a field that Plain cannot see.
type opaque struct{ text string }

func (o *opaque) UnmarshalYAML(node *Node) error {
	o.text = node.Value
	return nil
}

func TestPlainRefusesAValueThatItCannotTellFromOthers(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "needs MarshalYAML") {
			t.Errorf("recovered %q", message)
		}
	}()
	Plain(struct{ Kernel opaque }{opaque{"rbf"}})
}

func TestPastedTextIsRecognised(t *testing.T) {
	for text, want := range map[string]string{"```yaml\na: 1\n```": "Markdown fence", "a:\u00a0x\nb: 1": "non-breaking space"} {
		if _, err := Parse("e.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
