package files

import (
	"fmt"
	"slices"
	"strings"

	"repro/datasets/internal/filetype"
	"repro/datasets/spec"
	"repro/internal/formats/truth"
	"repro/internal/words"
)

// applyRanges makes a sample of each listed range of a file.
func (l *lister) applyRanges(found []placed) ([]placed, error) {
	content, place, err := l.readList("ranges", l.keys.Ranges)
	if err != nil {
		return nil, err
	}
	listed, err := truth.ReadRanges(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	var cut []placed
	var unlisted []string
	present := map[string]bool{}
	for _, file := range found {
		recording := recordingOf(file.name, listed)
		if present[recording] = true; recording == "" {
			unlisted = append(unlisted, file.name)
		}
		for _, r := range listed[recording] {
			if r.First == 0 && l.keys.FrameNumbers == "" {
				return nil, fmt.Errorf("%s: %s has a range that starts at 0, but frames count from 1; add 1 to the numbers, or name the column that numbers the frames in frame_numbers", place, recording)
			}
			part, suffix := file, fmt.Sprintf("#%d-%d", r.First, r.Last)
			part.sample, part.key, part.first, part.last = file.sample+suffix, file.key+suffix, r.First, r.Last
			part.fields = file.fields.With(spec.Fields{spec.FieldLabel: r.Label})
			cut = append(cut, part)
		}
	}
	if absent := slices.DeleteFunc(words.Keys(listed), func(name string) bool { return present[name] }); len(absent) > 0 {
		return nil, &MissingError{message: fmt.Sprintf("%s lists %s, but no file of %s has the name of %d of them in its own, such as %s",
			place, words.Count(len(listed), "recording"), l.origin, len(absent), examples(absent))}
	}
	if len(unlisted) > 0 {
		l.notef("%s had no range in %s, and went unread: %s", words.Count(len(unlisted), "file"), l.keys.Ranges, examples(unlisted))
	}
	return cut, nil
}

// recordingOf returns the longest listed name that a file's name holds between underscores, or "".
// The file joints_s01_e02.txt belongs to s01_e02, for example, and not to s01_e0.
func recordingOf(file string, listed map[string][]truth.Range) (longest string) {
	parts := strings.Split(filetype.Stem(file), "_")
	for first := range parts {
		for end := first + 1; end <= len(parts); end++ {
			if name := strings.Join(parts[first:end], "_"); listed[name] != nil && len(name) > len(longest) {
				longest = name
			}
		}
	}
	return longest
}
