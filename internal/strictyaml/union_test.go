package strictyaml

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

type layer interface{ isLayer() }

type (
	relu    struct{}
	dropout struct {
		Rate float64 `yaml:"rate" min:"0" max:"1"`
		Rows bool    `yaml:"rows"`
	}
	residual struct {
		Layers []layer `yaml:"layers"`
	}
	network struct {
		Layers []layer `yaml:"layers"`
		Dims   []int   `yaml:"dims"`
	}
)

func (relu) isLayer()     {}
func (dropout) isLayer()  {}
func (residual) isLayer() {}

var layers = NewUnion[layer]("layer")

func init() {
	layers.Register(Kind[layer]{Name: "relu", New: func() layer { return &relu{} }})
	layers.Register(Kind[layer]{Name: "dropout", New: func() layer { return &dropout{Rate: 0.5} }})
	layers.Register(Kind[layer]{Name: "residual", New: func() layer { return &residual{} }})
}

func tree(t *testing.T, text string) *Node {
	t.Helper()
	root, err := Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestAUnionDecodesNestsAndComesBackFromItsPlainForm(t *testing.T) {
	var got, again network
	if err := Unmarshal([]byte("layers:\n- Re_LU\n- dropout:\n- residual: {layers: {dropout: {rate: 1e-7}}}"), &got); err != nil {
		t.Fatal(err)
	}
	want := network{Layers: []layer{&relu{}, &dropout{Rate: 0.5}, &residual{[]layer{&dropout{Rate: 1e-7}}}}}
	text, _ := json.Marshal(Plain(got))
	if err := Unmarshal(text, &again); err != nil || !cmp.Equal(got, want) || !cmp.Equal(again, want) {
		t.Errorf("got %+v, then %s, then %+v, %v", got, text, again, err)
	}
	if err := Check(&network{Layers: []layer{relu{}, dropout{Rate: 2}}}); fmt.Sprint(err) != "layers.dropout.rate: must be at most 1, not 2" {
		t.Errorf("values in place of pointers gave %v", err)
	}
}

func TestTheSchemaAndTheDecoderAgreeOnUnions(t *testing.T) {
	asJSON := func(v any) any {
		text, _ := json.Marshal(v)
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
		return value
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("network.json", asJSON(Schema(network{}))); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("network.json")
	for text, want := range map[string]string{
		"layers: [relu, {relu: }, {residual: {layers: [dropout]}}]":  "<nil>",
		"layers:\n- relu\n- dropot":                                  `line 3: layers: unknown layer "dropot"; did you mean "dropout"?`,
		"layers:\n- residual:\n    layers:\n    - dropout: {rat: 1}": `line 4: layers.residual.layers.dropout: unknown key "rat"; did you mean "rate"?`,
		"layers:\n- dropout: 0.2":                                    `line 2: layers.dropout: expected keys and values, but found "0.2"`,
		"layers:\n- dropout:\n  rate: 0.2":                           `line 3: layers: "rate" stands beside "dropout"; start each layer with its own -, and write its options as NAME: {key: value}`,
		"layers:\n- relu\n-":                                         `line 3: layers: expected a layer, as NAME or NAME: {key: value}, but found nothing`,
	} {
		err := Unmarshal([]byte(text), new(network))
		if schemaErr := schema.Validate(asJSON(Value(tree(t, text)))); fmt.Sprint(err) != want || (err == nil) != (schemaErr == nil) {
			t.Errorf("%q:\n got %v\nwant %s\nschema: %v", text, err, want, schemaErr)
		}
	}
}

func TestBlameFindsAnEntry(t *testing.T) {
	root := tree(t, "dims: [1]\nlayers:\n- dropout\n- relu\n- dropout:\n    rows: true\n    rate: 1\n- residual:\n    layers:\n    - dropout\n    - relu")
	var n network
	if err := Decode(root, &n); err != nil {
		t.Fatal(err)
	}
	entry := func(i int, err error) error { return InOption("layers."+layers.EntryName(n.Layers, i), err) }
	bad := errors.New("bad")
	for want, err := range map[string]error{
		"line 3: layers.dropout#1: bad":                     entry(0, bad),
		"line 4: layers.relu: bad":                          entry(1, bad),
		"line 7: layers.dropout#2: rate: bad":               entry(2, errors.New("rate: bad")),
		"line 11: layers.residual.layers.relu: bad (on it)": fmt.Errorf("%w (on it)", entry(3, InOption("layers.relu", bad))),
		"line 1: dims: bad":                                 errors.New("dims: bad"),
	} {
		if got := Blame(root, err).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPathsLeadIntoLists(t *testing.T) {
	const three = "layers: [dropout, relu, {dropout: {rows: true}}]"
	for _, c := range []struct{ tree, path, value, want string }{
		{three, "layers.dropout.rate", "0", "layers: [{dropout: {rate: 0}}, relu, {dropout: {rows: true, rate: 0}}]"},
		{three, "layers.Dropout#2", "{rate: 0}", "layers: [dropout, relu, {dropout: {rate: 0}}]"},
		{three, "layers.dropout", "null", "layers: [relu]"},
		{three, "layers.3", "relu", "layers: [dropout, relu, relu]"},
		{three, "layers.dropout", "[relu, dropout]", "layers: [relu, dropout, relu, relu, dropout]"},
		{"layers: {residual: {layers: relu}}", "layers.residual.layers.relu", "null", "layers: [{residual: {layers: []}}]"},
		{"{}", "layers.dropout.rows", "true", "layers: [{dropout: {rate: 0.25, rows: true}}]"},
		{"{}", "dims.2", "5", "dims: [8, 5]"},
		{three, "layers.dropout#3", "null", `line 1: layers: the list has no "dropout#3"; it has dropout#1, relu, dropout#2`},
		{"layers: null", "layers.relu", "null", `line 1: layers: the list is empty, so it has no "relu"`},
		{"dims: 3", "dims.0", "5", "line 1: dims: there is no entry 0 in a list of 1; entries are counted from 1"},
	} {
		defaults := &network{Layers: []layer{&dropout{Rate: 0.25}}, Dims: []int{8, 4}}
		before := tree(t, c.tree)
		got, err := Change{strings.Split(c.path, "."), Get(tree(t, "v: "+c.value), "v")}.Apply(before, defaults)
		switch {
		case err != nil && err.Error() != c.want:
			t.Errorf("%v gave %v", c, err)
		case err == nil && !cmp.Equal(Value(got), Value(tree(t, c.want))):
			t.Errorf("%v gave %v", c, Value(got))
		case !cmp.Equal(Value(before), Value(tree(t, c.tree))):
			t.Errorf("%v changed the tree that it was given", c)
		}
	}
}
