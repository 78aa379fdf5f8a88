// Package all registers every model type that ships with repro. Import it for that effect:
//
//	import _ "repro/models/all"
package all

import (
	"slices"

	"repro/models"
	"repro/models/classic"
	"repro/models/command"
	"repro/models/dcc"
	"repro/models/gda"
	"repro/models/graphlearn"
	"repro/models/grnet"
	"repro/models/lcrsr"
	"repro/models/lrr"
	"repro/models/nearest"
	"repro/models/network"
	"repro/models/pml"
	"repro/models/presets"
	"repro/models/sm2sc"
	"repro/models/spdml"
	"repro/models/spdnet"
	"repro/models/stm"
)

func init() {
	for _, t := range slices.Concat(
		nearest.Types(),
		grnet.Types(),
		spdnet.Types(),
		presets.Types(),
		network.Types(),
		dcc.Types(),
		gda.Types(),
		pml.Types(),
		spdml.Types(),
		stm.Types(),
		classic.Types(),
		lrr.Types(),
		graphlearn.Types(),
		sm2sc.Types(),
		lcrsr.Types(),
		command.Types(),
	) {
		models.Register(t)
	}
}
