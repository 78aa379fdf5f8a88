package grassmann_test

import (
	"testing"

	"repro/nn"
	"repro/nn/grassmann"
	"repro/nn/nntest"
)

func TestLayers(t *testing.T) {
	first, second := &grassmann.FRMap{Rows: 10, Channels: 4}, &grassmann.FRMap{Rows: 4}
	qr, project, pool, across, leading := &grassmann.ReOrth{}, &grassmann.ProjMap{}, &grassmann.ProjPool{}, &grassmann.ProjPool{Across: 2}, &grassmann.OrthMap{}
	for name, layers := range map[string]nn.Layers{
		"no block":            {project},
		"two blocks":          {first, qr, project, pool, leading, second, qr, project},
		"pooling bases":       {first, pool, project},
		"an odd size":         {&grassmann.FRMap{Rows: 9, Channels: 2}, qr, pool, second, qr, project},
		"pooling the input":   {pool, second, qr, project},
		"across":              {first, qr, project, across, leading, second, project},
		"a wide factor":       {&grassmann.FRMap{Rows: 7, Channels: 4}, qr, project, across, across, leading, project},
		"a lower order":       {first, project, &grassmann.OrthMap{Order: 2}, project},
		"exact bases":         {first, qr, project, pool, leading},
		"exact bases, across": {first, qr, across, second, qr},
		"no OrthMap":          {first, qr, project, pool, project},
		"pooled projections":  {first, qr, project, pool, across},
		"mixed updates":       {&grassmann.FRMap{Rows: 10, Update: "stiefel"}, &grassmann.FRMap{Rows: 8, Channels: 2, Update: "frozen"}, second, qr, project},
	} {
		t.Run(name, func(t *testing.T) { nntest.Run(t, append(layers, &nn.Linear{})...) })
	}
}
