package nn_test

import (
	"testing"

	"repro/internal/must"
	"repro/internal/strictyaml"
	"repro/nn"
	_ "repro/nn/grassmann"
	"repro/nn/nntest"
	_ "repro/nn/spd"
)

// parse reads the options of a network as an experiment file gives them.
func parse(tb testing.TB, options string) *nn.Network {
	tb.Helper()
	n := nn.New()
	must.Succeed(tb, strictyaml.Unmarshal([]byte("{"+options+"}"), n))
	return n
}

func TestPlainLayersAndEveryOptionOfTraining(t *testing.T) {
	const mixed = "layers: [{bimap: {size: 6}}, {orthmap: {order: 2}}, {frmap: {rows: 6, channels: 2, update: euclidean}}, " +
		"projpool, projmap, {linear: {bias: true}}], ridge: 0, normalize: false, "
	for _, options := range []string{
		mixed + "optimizer: sgd, decay: 0.1, schedule: cosine",
		mixed + "optimizer: momentum, clip_norm: 0.01, schedule: step",
		mixed + "optimizer: adam, clip_value: 0.001",
		mixed + "optimizer: amsgrad",
		mixed + "optimizer: radam, decay: 0.01",
	} {
		t.Run(options[len(mixed):], func(t *testing.T) { nntest.RunOn(t, parse(t, options), nntest.Data{Rows: 8, Cols: 8, Views: 1}) })
	}
	for name, options := range map[string]string{
		"perceptron": "layers: [{linear: {size: 7, bias: true, uniform: true}}, relu, {dropout: {rate: 0.3}}, linear]",
		"branches":   "layers: [{frmap: {rows: 8}}, reorth, {branches: {left: [projpool, projmap], right: [{frmap: {rows: 5}}, reorth, projmap]}}, linear]",
		"shortcut":   "layers: [{branches: {left: [{bimap: {size: 4}}, logeig], right: [logeig]}}, {linear: {full: true}}]",
	} {
		t.Run(name, func(t *testing.T) { nntest.Run(t, parse(t, options).Layers...) })
	}
}
