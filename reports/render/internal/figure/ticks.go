package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten. The default ticks
// of gonum/plot are as few as three, at values such as 37.5.
type roundTicks struct{ leastStep float64 }

func (r roundTicks) Ticks(low, high float64) []plot.Tick {
	const most = 7
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	step = max(step, r.leastStep)
	var ticks []plot.Tick
	for i := range most + 1 {
		value := (math.Ceil(low/step) + float64(i)) * step
		if value <= high+step*1e-9 {
			label := strings.Replace(strconv.FormatFloat(value, 'g', 8, 64), "-", "−", 1)
			ticks = append(ticks, plot.Tick{Value: value, Label: label})
		}
	}
	return ticks
}

// longestLabel is the most room, in points, that the name of a tick gets.
const longestLabel vg.Length = 110

// nameTicks labels an axis of the given length at 0, 1, 2 and so on, leaving out names that would touch.
// It returns the width of the widest.
func nameTicks(axis *plot.Axis, names []string, length vg.Length) (widest vg.Length) {
	every := int(math.Ceil(float64(axis.Tick.Label.Font.Size * vg.Length(len(names)) / length)))
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += every {
		label := fit(names[i], axis.Tick.Label, longestLabel)
		ticks, widest = append(ticks, plot.Tick{Value: float64(i), Label: label}), max(widest, axis.Tick.Label.Width(label))
	}
	axis.Tick.Marker, axis.Min, axis.Max = ticks, -0.5, float64(len(names))-0.5
	return widest
}

// nameColumns is nameTicks for the x axis, whose names stand upright if they are too wide to lie.
// It returns the height that they take.
func nameColumns(axis *plot.Axis, names []string, length vg.Length) vg.Length {
	widest := nameTicks(axis, names, length)
	if (widest+3)*vg.Length(len(names)) <= length {
		return axis.Tick.Label.Font.Size
	}
	axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/2, text.XRight, text.YCenter
	return widest
}

// span is the range of some values.
type span struct{ low, high float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s *span) include(values ...float64) {
	for _, value := range values {
		s.low, s.high = min(s.low, value), max(s.high, value)
	}
}

// cover sets an axis to the span, with a share of it to spare at each end.
func (s span) cover(axis *plot.Axis, spare float64) {
	if s.low > s.high {
		s = span{}
	}
	pad := spare * (s.high - s.low)
	if s.high-s.low <= 1e-6*math.Abs(s.high) {
		pad = max(0.5, 0.01*math.Abs(s.high))
	}
	axis.Min, axis.Max = s.low-pad, s.high+pad
}
