package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"repro/reports/render/internal/table"
)

const barPitch vg.Length = 20

// Bar is a value, with an interval unless Low equals High. Its Tone is Good, Bad or neither.
type Bar struct {
	Name             string
	Value, Low, High float64
	Tone             table.Tone
}

// Bars is a chart of horizontal bars that start at zero, from top to bottom.
type Bars struct {
	Label string
	Bars  []Bar
}

// Figure lays the chart out.
func (b Bars) Figure(title, caption string) Figure {
	p := newPlot(b.Label, "")
	var (
		values span
		names  []string
	)
	for _, bar := range slices.Backward(b.Bars) {
		values.include(bar.Value, bar.Low, bar.High)
		names = append(names, bar.Name)
	}
	length := barPitch * vg.Length(len(names))
	values.cover(&p.X, 0.05)
	nameTicks(&p.Y, names, length)
	p.Y.Width, p.Y.Tick.Length = 0, 0
	p.Add(grid(true), painter(b.plot))
	return Figure{Title: title, Caption: caption, width: usualWidth, height: length + 72, chart: p.Draw}
}

func (b Bars) plot(c draw.Canvas, at func(x, y float64) vg.Point) {
	pen := draw.LineStyle{Color: ink, Width: 0.8}
	for i, bar := range b.Bars {
		y, hue := float64(len(b.Bars)-1-i), grey
		switch bar.Tone {
		case table.Good:
			hue = hues[0]
		case table.Bad:
			hue = hues[1]
		}
		c.FillPolygon(hue, corners(vg.Rectangle{Min: at(0, y-0.3), Max: at(bar.Value, y+0.3)}))
		if bar.Low != bar.High {
			c.StrokeLines(pen,
				[]vg.Point{at(bar.Low, y), at(bar.High, y)},
				[]vg.Point{at(bar.Low, y-0.15), at(bar.Low, y+0.15)},
				[]vg.Point{at(bar.High, y-0.15), at(bar.High, y+0.15)})
		}
	}
	c.StrokeLine2(pen, at(0, 0).X, c.Min.Y, at(0, 0).X, c.Max.Y)
}
