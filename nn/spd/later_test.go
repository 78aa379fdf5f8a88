package spd_test

import (
	"testing"

	"repro/nn"
	"repro/nn/nntest"
	"repro/nn/spd"
)

func TestNormalisationsAndHeads(t *testing.T) {
	deformed := spd.Deformation{Theta: 0.5, Alpha: 0.8, Beta: 0.1}
	normalisations := map[string]nn.Layer{"spd_bn": &spd.BatchNorm{}}
	for _, metric := range []string{"aim", "lem", "lcm"} {
		normalisations["lie_bn/"+metric] = &spd.LieBN{Metric: metric, Deformation: deformed}
	}
	for name, layer := range normalisations {
		t.Run(name, func(t *testing.T) {
			n := nn.New(&spd.BiMap{Size: 5}, layer, &spd.ReEig{Threshold: 0.3}, &spd.BiMap{Size: 3}, layer, &spd.LogEig{}, &nn.Linear{})
			n.Conditioning = nn.Conditioning{}
			nntest.RunOn(t, n, nntest.Data{Rows: 6, Cols: 6, Views: 2})
		})
	}
	for _, metric := range []string{"lem", "pem", "lcm"} {
		t.Run("spd_mlr/"+metric, func(t *testing.T) {
			nntest.Run(t, &spd.BiMap{Size: 4}, &spd.MLR{Metric: metric, Deformation: deformed})
		})
	}
}

func TestCovariances(t *testing.T) {
	for _, along := range []string{"frames", "features"} {
		t.Run(along, func(t *testing.T) {
			nntest.RunOn(t, nn.New(&spd.Covariances{Pieces: 2, Along: along}, &spd.LogEig{}, &nn.Linear{}), nntest.Data{Rows: 15, Cols: 4, Views: 1})
		})
	}
}
