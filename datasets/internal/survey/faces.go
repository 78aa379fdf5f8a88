package survey

import (
	"cmp"
	"fmt"
	"slices"

	"repro/datasets/internal/decode"
	"repro/datasets/spec"
	"repro/internal/words"
)

// describeClips lists clips with how many of their frames have a face, the worst first.
func describeClips(clips []decode.Clip) string {
	slices.SortStableFunc(clips, func(a, b decode.Clip) int { return cmp.Compare(b.Faceless*a.Frames, a.Faceless*b.Frames) })
	var names []string
	for _, c := range clips {
		names = append(names, fmt.Sprintf("%s (%d of %d)", c.Name, c.Frames-c.Faceless, c.Frames))
	}
	return words.List(names)
}

// noteFaces counts the frames that the step faces dropped, and names the clips that it left with few or none.
func (t *Table) noteFaces(all []Finding) error {
	var frames, faceless int
	var empty, dropped, few []decode.Clip
	var restarted []string
	for _, s := range all {
		for _, c := range s.unit.Clips {
			frames, faceless = frames+c.Frames, faceless+c.Faceless
			switch {
			case c.Faceless > 0 && (s.dropped == "min_frames" || s.dropped == "full_rank"):
				dropped = append(dropped, c)
			case s.dropped != "":
			case c.Faceless == c.Frames:
				empty = append(empty, c)
			case 2*c.Faceless > c.Frames:
				few = append(few, c)
			case c.Restarts > 0:
				restarted = append(restarted, c.Name)
			}
		}
	}
	if empty != nil {
		err := fmt.Errorf("no frame has a face in %s: %s; see 'repro data preview', lower the threshold of faces, raise its max_side if the faces are small, or drop such clips with keep: {min_frames: 1}",
			words.Count(len(empty), "clip"), describeClips(empty))
		return Droppable{err, func(k *spec.Keep) { k.MinFrames = 1 }}
	}
	if faceless > 0 {
		t.notef("%d of %s had no face, and went unused", faceless, words.Count(frames, "frame"))
	}
	if dropped != nil {
		t.notef("keep dropped the clips with a face in too few frames: %s", describeClips(dropped))
	}
	if few != nil {
		t.notef("%s had a face in less than half of the frames: %s", words.Count(len(few), "clip"), describeClips(few))
	}
	if restarted != nil {
		t.notef("in %s the face was lost, as at a cut, and the largest was followed from there: %s", words.Count(len(restarted), "clip"), words.List(restarted))
	}
	return nil
}
