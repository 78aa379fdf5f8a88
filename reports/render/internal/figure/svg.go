package figure

import (
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgRepairs gives vgsvg's output a font that every system has, and sharp, rightly typed
// images. Its patterns hold characters that are escaped in text.
var svgRepairs = strings.NewReplacer(
	`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,sans-serif;`,
	`href="data:image/jpg;`, `href="data:image/png;`,
	`<image `, `<image preserveAspectRatio="none" style="image-rendering:pixelated" `,
)

// svgCanvas notes the width that the layout gave to each text.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

// SVG writes the figure as a self-contained file. Each text keeps its width in whatever font the
// reader has, so that labels neither collide nor run under the chart.
func (f Figure) SVG(w io.Writer) error {
	canvas := &svgCanvas{Canvas: vgsvg.New(f.width, f.height)}
	f.draw(draw.New(canvas))
	var drawn, svg strings.Builder
	if _, err := canvas.WriteTo(&drawn); err != nil {
		return err
	}
	for i, part := range strings.Split(drawn.String(), "<text ") {
		if i > 0 {
			fmt.Fprintf(&svg, `<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, canvas.widths[i-1])
		}
		svg.WriteString(part)
	}
	_, err := svgRepairs.WriteString(w, svg.String())
	return err
}
