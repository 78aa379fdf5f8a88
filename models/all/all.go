// Package all registers every model type that ships with repro. Import it for that effect:
//
//	import _ "repro/models/all"
package all

import (
	"slices"

	"repro/models"
	"repro/models/grnet"
	"repro/models/nearest"
)

func init() {
	for _, t := range slices.Concat(
		nearest.Types(),
		grnet.Types(),
	) {
		models.Register(t)
	}
}
