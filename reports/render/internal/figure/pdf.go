package figure

import (
	"image"
	"io"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
)

// PDF writes the figure as one page with its font embedded.
func (f Figure) PDF(w io.Writer) error {
	canvas := pdfCanvas{vgpdf.New(f.width, f.height)}
	f.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// pdfCanvas makes up for two faults of vgpdf.
type pdfCanvas struct{ *vgpdf.Canvas }

// DrawImage turns the image over, because vgpdf draws it upside down.
func (c pdfCanvas) DrawImage(rect vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: rect.Min.Y + rect.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(rect, picture)
}

// FillString draws text beyond ASCII as outlines, because vgpdf would read its UTF-8 as Windows-1252.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	for _, r := range text {
		if path := outline(face, r, at); len(path) > 0 {
			c.Fill(path)
		}
		at.X += face.Width(string(r))
	}
}

// outline returns a character's shape. One that the font lacks gets the font's own placeholder.
func outline(face font.Face, r rune, at vg.Point) vg.Path {
	const em = 1024
	glyph, err := face.Face.GlyphIndex(nil, r)
	if err != nil {
		return nil
	}
	segments, err := face.Face.LoadGlyph(nil, glyph, fixed.I(em), nil)
	if err != nil {
		return nil
	}
	scale := face.Font.Size / vg.Length(fixed.I(em))
	var path vg.Path
	for _, segment := range segments {
		var p [3]vg.Point
		for i, arg := range segment.Args {
			p[i] = vg.Point{X: at.X + scale*vg.Length(arg.X), Y: at.Y - scale*vg.Length(arg.Y)}
		}
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(p[0])
		case sfnt.SegmentOpLineTo:
			path.Line(p[0])
		case sfnt.SegmentOpQuadTo:
			path.QuadTo(p[0], p[1])
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
	}
	return path
}
