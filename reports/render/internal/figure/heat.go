package figure

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// A heat map's cells are about heatSide across in all, and leastPitch each while that stays within largestSide.
	heatSide    vg.Length = 220
	largestSide vg.Length = 900
	leastPitch  vg.Length = 6.5
	scaleWidth  vg.Length = 44
	// mostWritten bounds the side of a map whose values are written in its cells.
	mostWritten = 14
	// shadeCount is the number of shades, after which the palette has one colour for absent values.
	shadeCount = 255
)

// shades runs from near white to deep blue, and darkens steadily, so that it prints well in grey.
var shades = func() color.Palette {
	stops := [][3]float64{{247, 250, 253}, {158, 202, 225}, {49, 130, 189}, {8, 48, 107}}
	palette := make(color.Palette, shadeCount, shadeCount+1)
	for i := range palette {
		stop, share := math.Modf(float64(i) / shadeCount * float64(len(stops)-1))
		mix := func(k int) uint8 { return uint8((1-share)*stops[int(stop)][k] + share*stops[int(stop)+1][k]) }
		palette[i] = color.RGBA{mix(0), mix(1), mix(2), 0xff}
	}
	return append(palette, color.RGBA{0xe7, 0xe2, 0xda, 0xff})
}()

// Heat is a heat map with a scale beside it.
type Heat struct {
	XLabel, YLabel string
	// Values holds rows of equal length, the top one first. NaN marks an absent value.
	Values [][]float64
	// Rows and Columns name them. Without names there are no ticks.
	Rows, Columns []string
	// Low and High are the ends of the scale. If they are equal, it spans the values.
	Low, High float64
	// Decimals is the precision of the values written in a small map with names.
	Decimals int
}

// Figure lays the map out.
func (h Heat) Figure(title, caption string) Figure {
	p, scale := newPlot(h.XLabel, h.YLabel), newPlot("", "")
	if h.Low == h.High {
		values := emptySpan()
		for _, row := range h.Values {
			values.include(slices.DeleteFunc(slices.Clone(row), math.IsNaN)...)
		}
		values.cover(&scale.Y, 0)
		h.Low, h.High = scale.Y.Min, scale.Y.Max
	}
	width, height := heatSide, heatSide
	left, below := 2*labelSize, 2*labelSize
	if h.Rows == nil {
		p.HideAxes()
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	} else {
		width, height = h.side(len(h.Columns), 26), h.side(len(h.Rows), 16)
		if len(h.Rows) == len(h.Columns) {
			height = width
		}
		p.X.Tick.Label.Font.Size = min(tickSize, max(leastPitch, width/vg.Length(len(h.Columns)))-0.5)
		p.Y.Tick.Label.Font.Size = min(tickSize, max(leastPitch, height/vg.Length(len(h.Rows)))-0.5)
		rows := slices.Clone(h.Rows)
		slices.Reverse(rows)
		left, below = left+nameTicks(&p.Y, rows, height), below+nameColumns(&p.X, h.Columns, width)
	}
	p.X.Width, p.Y.Width, p.X.Padding, p.Y.Padding = 0, 0, 0, 0
	p.Add(painter(h.plot))
	full := left + width + scaleWidth + 3*margin
	return Figure{
		Title: title, Caption: caption, width: max(full, usualWidth), height: height + below + 2*titleSize + 2*margin,
		chart: func(c draw.Canvas) {
			spare := max(usualWidth-full, 0) / 2
			c = draw.Crop(c, spare, -spare-scaleWidth, 0, 0)
			p.Draw(c)
			h.drawScale(c, c.Max.X+2*margin, p.DataCanvas(c).Max.Y)
		},
	}
}

// side returns the length of a side of n cells, each of which needs the given room if its value is written.
func (h Heat) side(n int, written vg.Length) vg.Length {
	pitch := leastPitch
	if h.written() {
		pitch = written
	}
	return min(max(heatSide, pitch*vg.Length(n)), largestSide)
}

func (h Heat) written() bool { return h.Rows != nil && max(len(h.Rows), len(h.Columns)) <= mostWritten }

func (h Heat) shade(value float64) uint8 {
	if math.IsNaN(value) {
		return shadeCount
	}
	return uint8(min(max((value-h.Low)/(h.High-h.Low), 0), 1) * (shadeCount - 1))
}

func (h Heat) plot(c draw.Canvas, at func(x, y float64) vg.Point) {
	if !h.written() {
		picture := image.NewPaletted(image.Rect(0, 0, len(h.Values[0]), len(h.Values)), shades)
		for y, row := range h.Values {
			for x, value := range row {
				picture.SetColorIndex(x, y, h.shade(value))
			}
		}
		c.DrawImage(c.Rectangle, picture)
		h.drawGuides(c, at)
		return
	}
	style := textStyle(tickSize)
	style.XAlign, style.YAlign = text.XCenter, text.YCenter
	for i, row := range h.Values {
		for j, value := range row {
			x, y := float64(j), float64(len(h.Values)-1-i)
			c.FillPolygon(shades[h.shade(value)], corners(vg.Rectangle{Min: at(x-0.49, y-0.49), Max: at(x+0.49, y+0.49)}))
			if style.Color = ink; h.shade(value) > shadeCount*11/20 {
				style.Color = color.White
			}
			if value != 0 && !math.IsNaN(value) {
				c.FillText(style, at(x, y), strconv.FormatFloat(value, 'f', h.Decimals, 64))
			}
		}
	}
}

// drawGuides rules every tenth row and column, to lead the eye from a cell to its names.
func (h Heat) drawGuides(c draw.Canvas, at func(x, y float64) vg.Point) {
	const every = 10
	pen := draw.LineStyle{Color: grey, Width: 0.2}
	for i := every; i < len(h.Columns); i += every {
		x := at(float64(i)-0.5, 0).X
		c.StrokeLine2(pen, x, c.Min.Y, x, c.Max.Y)
	}
	for i := every; i < len(h.Rows); i += every {
		y := at(0, float64(len(h.Rows)-i)-0.5).Y
		c.StrokeLine2(pen, c.Min.X, y, c.Max.X, y)
	}
}

// drawScale draws the key to the shades, down from a point.
func (h Heat) drawScale(c draw.Canvas, x, top vg.Length) {
	const length, breadth vg.Length = 140, 8
	strip := image.NewPaletted(image.Rect(0, 0, 1, shadeCount), shades)
	for y := range shadeCount {
		strip.SetColorIndex(0, y, uint8(shadeCount-1-y))
	}
	c.DrawImage(vg.Rectangle{Min: vg.Point{X: x, Y: top - length}, Max: vg.Point{X: x + breadth, Y: top}}, strip)
	style := textStyle(tickSize)
	style.YAlign = text.YCenter
	for _, tick := range (roundTicks{}).Ticks(h.Low, h.High) {
		c.FillText(style, vg.Point{X: x + breadth + 3, Y: top - length*vg.Length((h.High-tick.Value)/(h.High-h.Low))}, tick.Label)
	}
}
