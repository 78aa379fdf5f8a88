package face

import (
	"cmp"
	"slices"
)

// Tracker follows one face through the frames of a clip. The zero value is ready.
type Tracker struct {
	// Restarts counts the frames in which the face was lost, and another was taken in its place.
	Restarts int

	last       *Face
	bystanders []Face
}

// Next picks one of a frame's faces: the one that overlaps the last pick most. At the start, or if
// none does, as after a cut, it picks the largest. It never picks a bystander, a face that was seen
// beside the followed one and has been in view since, so a frame may be left without any.
func (t *Tracker) Next(faces []Face) (Face, bool) {
	var candidates, bystanders []Face
	for _, f := range faces {
		if t.isBystander(f) {
			bystanders = append(bystanders, f)
		} else {
			candidates = append(candidates, f)
		}
	}
	if len(faces) > 0 { // A blank or blurred frame says nothing of who has left.
		t.bystanders = bystanders
	}
	if len(candidates) == 0 {
		return Face{}, false
	}
	pick := slices.MaxFunc(candidates, func(a, b Face) int {
		return cmp.Or(cmp.Compare(t.continuity(a), t.continuity(b)), cmp.Compare(a.area(), b.area()))
	})
	if t.last != nil && t.continuity(pick) == 0 {
		t.Restarts++
	}
	t.last, t.bystanders = &pick, slices.DeleteFunc(slices.Clone(faces), func(f Face) bool { return f == pick })
	return pick, true
}

func (t *Tracker) continuity(f Face) float64 {
	if t.last == nil {
		return 0
	}
	return t.last.overlap(f.Box)
}

func (t *Tracker) isBystander(f Face) bool {
	return slices.ContainsFunc(t.bystanders, func(b Face) bool { return b.overlap(f.Box) > max(sameFace, t.continuity(f)) })
}
