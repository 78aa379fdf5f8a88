// Package truth reads the files that give an action to every frame of an IXMAS take.
package truth

import (
	"fmt"
	"math"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
)

// Run is a longest stretch of frames with one label. Frames count from 0, and Last is included.
type Run struct {
	Label, First, Last int
}

// Read decodes one row or one column of labels. The runs cover every frame, so they
// include those of label 0, which in IXMAS means no action.
func Read(data []byte) ([]Run, error) {
	labels, err := delimited.Options{Literal: true}.Read(data)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(labels.Shape, 1) {
		return nil, fmt.Errorf("expected one label for each frame, in one row or one column, but found a table of %s", array.FormatShape(labels.Shape))
	}
	var runs []Run
	for frame, label := range labels.Data {
		if label != math.Trunc(label) || math.Abs(label) > math.MaxInt32 {
			return nil, fmt.Errorf("label number %d is %g, but labels are whole numbers", frame+1, label)
		}
		if frame > 0 && label == labels.Data[frame-1] {
			runs[len(runs)-1].Last = frame
		} else {
			runs = append(runs, Run{int(label), frame, frame})
		}
	}
	return runs, nil
}
