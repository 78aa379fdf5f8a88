// Package figure draws the charts of reports with gonum/plot, as SVG or PDF. It takes plain numbers and plain text.
package figure

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"repro/reports/internal/phrase"
)

// Sizes, in points.
const (
	usualWidth  vg.Length = 390
	usualHeight vg.Length = 240
	margin      vg.Length = 6
	titleSize   vg.Length = 10
	labelSize   vg.Length = 9
	tickSize    vg.Length = 8
)

var (
	ink   = color.RGBA{0x1f, 0x29, 0x37, 0xff}
	faint = color.RGBA{0xe5, 0xe7, 0xeb, 0xff}
	grey  = color.RGBA{0x8b, 0x93, 0x9f, 0xff}
	// hues is Okabe and Ito's palette for colour-blind readers, with grey for its yellow.
	hues = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, ink, grey,
	}
)

// MaxSeries is the number of lines that one chart can tell apart.
const MaxSeries = 8

// Figure is a chart, ready to be drawn.
type Figure struct {
	// Title is drawn above the chart. Caption is left to the page.
	Title, Caption string

	width, height vg.Length
	chart         func(draw.Canvas)
}

// Wide reports whether the figure needs the full width of a page.
func (f Figure) Wide() bool { return f.width > 1.3*usualWidth }

func (f Figure) draw(c draw.Canvas) {
	c.FillPolygon(color.White, corners(c.Rectangle))
	style := textStyle(titleSize)
	style.YAlign = text.YTop
	c.FillText(style, vg.Point{X: c.Min.X + margin, Y: c.Max.Y - margin}, fit(f.Title, style, f.width-2*margin))
	f.chart(draw.Crop(c, margin, -2*margin, margin, -2*titleSize-margin))
}

// Stack returns one figure with the others from top to bottom.
func Stack(title string, figures []Figure) Figure {
	stack := Figure{Title: title, width: usualWidth, height: 2*titleSize + 2*margin}
	for _, f := range figures {
		stack.width, stack.height = max(stack.width, f.width), stack.height+f.height
	}
	stack.chart = func(c draw.Canvas) {
		top := c.Max.Y
		for _, f := range figures {
			c.Rectangle = vg.Rectangle{Min: vg.Point{Y: top - f.height}, Max: vg.Point{X: f.width, Y: top}}
			f.draw(c)
			top -= f.height
		}
	}
	return stack
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// fit cleans a label and, if it is too wide, cuts out its middle: labels differ at either end.
func fit(label string, style text.Style, width vg.Length) string {
	runes := []rune(phrase.Clean(label))
	label = string(runes)
	for half := min(len(runes)/2, int(width/2)); half > 1 && style.Width(label) > width; half-- {
		label = string(runes[:half]) + "…" + string(runes[len(runes)-half+1:])
	}
	return label
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

// newPlot returns a plot in the house style.
func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = fit(xLabel, textStyle(labelSize), usualHeight), fit(yLabel, textStyle(labelSize), usualHeight-60)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = textStyle(labelSize).Font, ink
		axis.Tick.Label.Font, axis.Tick.Label.Color = textStyle(tickSize).Font, ink
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Label.Padding = grey, grey, 3, 4
		axis.Tick.Marker = roundTicks{}
	}
	return p
}

func grid(vertical bool) *plotter.Grid {
	lines := plotter.NewGrid()
	lines.Horizontal.Color, lines.Vertical.Color = faint, nil
	if vertical {
		lines.Horizontal.Color, lines.Vertical.Color = nil, faint
	}
	return lines
}

// painter adapts a function to plot.Plotter. It gets the map from data to the canvas.
type painter func(c draw.Canvas, at func(x, y float64) vg.Point)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	paint(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}
