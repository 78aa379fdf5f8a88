package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// mostPoints bounds the points drawn on a line, and mostDots those that each get a dot.
	mostPoints = 200
	mostDots   = 40
	legendLine = 1.5 * tickSize
	legendKey  = vg.Length(14)
)

// Point is a point of a line, in a band of ± Spread.
type Point struct {
	X, Y, Spread float64
	// Ringed draws attention to the point.
	Ringed bool
}

// Series is a named line, by rising X.
type Series struct {
	Name   string
	Points []Point
}

// Lines is a chart of at most [MaxSeries] lines, with a legend below.
type Lines struct {
	XLabel, YLabel string
	Series         []Series
	// Names, if set, labels the x axis at 0, 1, 2 and so on, and gives each point a dot.
	Names []string
	// LogX makes the x axis logarithmic, so every X must be positive.
	LogX bool
	// Breaks holds the X of each dashed vertical line.
	Breaks []float64
}

// Figure lays the chart out.
func (l Lines) Figure(title, caption string) Figure {
	p := newPlot(l.XLabel, l.YLabel)
	xs, ys := emptySpan(), emptySpan()
	for _, series := range l.Series {
		for _, point := range series.Points {
			xs.include(point.X)
			ys.include(point.Y-point.Spread, point.Y+point.Spread)
		}
	}
	ys.cover(&p.Y, 0.05)
	height := usualHeight
	switch {
	case l.Names != nil:
		height += nameColumns(&p.X, l.Names, usualWidth-60) - tickSize
	case l.LogX:
		p.X.Min, p.X.Max, p.X.Scale, p.X.Tick.Marker = min(xs.low, 0.1), 1, plot.LogScale{}, plot.LogTicks{Prec: -1}
	default:
		xs.cover(&p.X, 0)
		p.X.Tick.Marker = roundTicks{leastStep: 1}
	}
	p.X.Padding, p.Y.Padding = 0, 0
	p.Add(grid(false), painter(l.plot))
	legend, legendHeight := l.legend()
	return Figure{Title: title, Caption: caption, width: usualWidth, height: height + legendHeight, chart: func(c draw.Canvas) {
		p.Draw(draw.Crop(c, 0, 0, legendHeight, 0))
		legend(c)
	}}
}

func lineStyle(series int) draw.LineStyle {
	return draw.LineStyle{Color: hues[series%len(hues)], Width: 1.4}
}

func (l Lines) plot(c draw.Canvas, at func(x, y float64) vg.Point) {
	for _, x := range l.Breaks {
		c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.8, Dashes: []vg.Length{3, 3}}, at(x, 0).X, c.Min.Y, at(x, 0).X, c.Max.Y)
	}
	for i, series := range l.Series {
		var line, upper, lower []vg.Point
		for _, p := range thin(series.Points) {
			line, upper, lower = append(line, at(p.X, p.Y)), append(upper, at(p.X, p.Y+p.Spread)), append(lower, at(p.X, p.Y-p.Spread))
		}
		hue := hues[i%len(hues)]
		if !slices.Equal(upper, lower) {
			slices.Reverse(lower)
			c.FillPolygon(color.NRGBA{hue.R, hue.G, hue.B, 0x24}, append(upper, lower...))
		}
		c.StrokeLines(lineStyle(i), line)
		for _, p := range series.Points {
			if len(line) == 1 || (l.Names != nil && len(line) <= mostDots) {
				c.DrawGlyphNoClip(draw.GlyphStyle{Color: hue, Radius: 2, Shape: draw.CircleGlyph{}}, at(p.X, p.Y))
			}
			if p.Ringed {
				c.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: 4.5, Shape: draw.RingGlyph{}}, at(p.X, p.Y))
			}
		}
	}
}

// thin keeps evenly spaced points, the last, and those that are ringed.
func thin(points []Point) []Point {
	var kept []Point
	every := (len(points) + mostPoints - 1) / mostPoints
	for i, p := range points {
		if i%every == 0 || i == len(points)-1 || p.Ringed {
			kept = append(kept, p)
		}
	}
	return kept
}

// legend flows the names of the series across the foot of the figure.
func (l Lines) legend() (paint func(draw.Canvas), height vg.Length) {
	const room = usualWidth - 4*margin
	style := textStyle(tickSize)
	style.YAlign = text.YCenter
	var (
		names  []string
		places []vg.Point
		next   vg.Point
	)
	for _, series := range l.Series {
		name := fit(series.Name, style, room-2*legendKey)
		width := style.Width(name) + 2*legendKey
		if next.X > 0 && next.X+width > room {
			next = vg.Point{Y: next.Y + legendLine}
		}
		names, places = append(names, name), append(places, next)
		next.X += width
	}
	return func(c draw.Canvas) {
		for i, place := range places {
			x, y := c.Min.X+margin+place.X, c.Min.Y+next.Y-place.Y+legendLine/2
			c.StrokeLine2(lineStyle(i), x, y, x+legendKey, y)
			c.FillText(style, vg.Point{X: x + legendKey + 3, Y: y}, names[i])
		}
	}, next.Y + legendLine + margin
}
