package runner

import (
	"testing"

	"repro/datasets/splits"
	"repro/internal/metrics"
)

func TestVerificationReservesRoomForTheSimilaritiesOfItsLargestTestSet(t *testing.T) {
	split := splits.Split{Tests: []splits.TestSet{{Samples: make([]int, 5000)}, {Samples: make([]int, 10)}}}
	if got := scoringMemory(metrics.VerificationTask, split); got != 400e6 {
		t.Errorf("verification reserves %d bytes", got)
	}
	if got := scoringMemory(metrics.ClassificationTask, split); got != 0 {
		t.Errorf("classification reserves %d bytes", got)
	}
}
