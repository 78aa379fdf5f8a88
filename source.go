// Package repro holds the source of the code that trials run. A record's key hashes the part that its
// trial uses, so an edit retrains only what it could change. The framework is in the packages below.
package repro

import "embed"

// Source is compiled in, so it cannot disagree with the program. The patterns name extensions,
// not whole folders, to leave out test data and any data that a user keeps in the clone.
//
//go:embed datasets/*.go datasets/*/*.yaml datasets/*/*.go datasets/*/*/*.go datasets/*/*/*.py datasets/*/*/*.s
//go:embed internal/*/*.go internal/*/*.s internal/*/*.py internal/formats/*/*.go internal/linalg/lanes/*.go internal/linalg/lanes/*.s
//go:embed models/*.go models/*/*.go models/*/*/*.go
//go:embed nn/*.go nn/*/*.go nn/*/*/*.go
//go:embed runner/*.go runner/*/*.go runner/*/*/*.go
//go:embed samples/*.go
var Source embed.FS
