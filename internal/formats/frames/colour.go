package frames

import (
	"image"
	"image/color"
)

// Colour is a colour image. Pix holds its rows from the top, as a red, a green and a blue byte for each pixel.
type Colour struct {
	Width, Height int
	Pix           []byte
}

// NewColour returns a black image.
func NewColour(width, height int) *Colour {
	return &Colour{Width: width, Height: height, Pix: make([]byte, 3*width*height)}
}

// Row returns the bytes of row y.
func (c *Colour) Row(y int) []byte { return c.Pix[3*y*c.Width : 3*(y+1)*c.Width] }

// DecodeColour is [Decode] in colour. A grey file gives three equal channels.
func DecodeColour(data []byte) (*Colour, error) { return decode(data, picture.colour) }

// Grey returns the image's Rec. 601 luma.
func (c *Colour) Grey() *Grey {
	return picture{width: c.Width, height: c.Height, row: interleaved(c.Pix, 3*c.Width, 3)}.grey()
}

// Colour returns the image with three equal channels, rounded to whole levels.
func (g *Grey) Colour() *Colour { return g.picture().colour() }

// Resize is [Grey.Resize] for each channel, rounded to whole levels.
func (c *Colour) Resize(width, height int) *Colour {
	resized := NewColour(width, height)
	for channel := range 3 {
		plane := picture{width: c.Width, height: c.Height, row: func(dst []float64, y int) {
			row := c.Row(y)[channel:]
			for x := range dst {
				dst[x] = byteLevels[row[3*x]]
			}
		}}
		for i, level := range plane.resize(width, height).Pix {
			resized.Pix[3*i+channel] = nearestByte(level)
		}
	}
	return resized
}

func (p picture) colour() *Colour {
	c := NewColour(p.width, p.height)
	for y := range p.height {
		p.colourRow(c.Row(y), y)
	}
	return c
}

func colourConverter(img image.Image) func(dst []byte, y int) {
	switch img := img.(type) {
	case *image.Gray:
		return interleavedColour(img.Pix, img.Stride, 1)
	case *image.RGBA:
		return interleavedColour(img.Pix, img.Stride, 4)
	case *image.YCbCr:
		return func(dst []byte, y int) {
			for x := range len(dst) / 3 {
				c := img.YCbCrAt(x, y)
				dst[3*x], dst[3*x+1], dst[3*x+2] = color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
			}
		}
	}
	return func(dst []byte, y int) {
		for x := range len(dst) / 3 {
			dst[3*x], dst[3*x+1], dst[3*x+2] = opaque(img.At(x, y))
		}
	}
}

// opaque returns a colour's red, green and blue, which the RGBA method would darken by their alpha.
func opaque(c color.Color) (r, g, b byte) {
	if deep, ok := c.(color.NRGBA64); ok {
		return byte(deep.R >> 8), byte(deep.G >> 8), byte(deep.B >> 8)
	}
	plain := color.NRGBAModel.Convert(c).(color.NRGBA)
	return plain.R, plain.G, plain.B
}

func interleavedColour(pix []byte, stride, channels int) func(dst []byte, y int) {
	return func(dst []byte, y int) { colourFromBytes(dst, pix[y*stride:], channels) }
}

// colourFromBytes converts pixels of grey, grey and alpha, RGB or RGBA bytes.
func colourFromBytes(dst, src []byte, channels int) {
	if channels == 3 {
		copy(dst, src)
		return
	}
	step := channels / 3 // 0 repeats a grey level
	for x := range len(dst) / 3 {
		pixel := src[x*channels:]
		dst[3*x], dst[3*x+1], dst[3*x+2] = pixel[0], pixel[step], pixel[2*step]
	}
}
