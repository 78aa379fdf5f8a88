package truth

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"repro/internal/formats/text"
)

// Range is a labelled stretch of a recording, in the recording's own frame numbers. Last is included.
type Range struct {
	Label       string
	First, Last int
}

// ReadRanges decodes a list like UTKinect's, by recording. A line with a recording's name is followed by
// a line such as "walk: 252 390" for each of its actions. An action whose range is NaN was not performed.
func ReadRanges(data []byte) (map[string][]Range, error) {
	content, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	ranges, recording := map[string][]Range{}, ""
	for number, line := range text.Lines(content) {
		label, bounds, isRange := strings.Cut(line, ":")
		switch fields := strings.Fields(bounds); {
		case line == "" || strings.EqualFold(strings.Join(fields, " "), "NaN NaN"):
		case !isRange && len(strings.Fields(line)) == 1:
			recording = line
		default:
			r, ok := parseRange(strings.TrimSpace(label), fields)
			if !ok || recording == "" {
				return nil, fmt.Errorf("line %d: %s is neither a recording's name nor, below one, a range such as walk: 252 390", number, text.Quote(line))
			}
			ranges[recording] = append(ranges[recording], r)
		}
	}
	if len(ranges) == 0 {
		return nil, errors.New("it lists no range")
	}
	return ranges, nil
}

func parseRange(label string, bounds []string) (Range, bool) {
	if label == "" || len(bounds) != 2 {
		return Range{}, false
	}
	first, err1 := strconv.Atoi(bounds[0])
	last, err2 := strconv.Atoi(bounds[1])
	return Range{label, first, last}, err1 == nil && err2 == nil && 0 <= first && first <= last && last > 0
}
