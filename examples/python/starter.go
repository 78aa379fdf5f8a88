// Package python holds methods written in Python. Three of its files are what `repro init --python` writes.
package python

import _ "embed" // for the files

var (
	// Experiment compares Method with GrNet.
	//go:embed experiment.yaml
	Experiment []byte
	// Method is method.py, which the user rewrites.
	//go:embed method.py
	Method []byte
	// Module is repro_task.py, which connects a method to repro.
	//go:embed repro_task.py
	Module []byte
)
