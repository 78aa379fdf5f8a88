package main

import (
	"testing"

	"repro/models/modeltest"
)

func TestConformance(t *testing.T) { modeltest.Run(t, &ClassMean{Power: 1}) }
