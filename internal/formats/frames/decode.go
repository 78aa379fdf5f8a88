package frames

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"

	"golang.org/x/image/bmp"
)

// Decode decodes a PNG, JPEG, BMP, PBM, PGM or PPM file, recognised by its content.
// Colour becomes Rec. 601 luma, and transparency is ignored.
func Decode(data []byte) (*Grey, error) {
	bits := 8 * int64(len(data))
	switch {
	case bytes.HasPrefix(data, []byte(pngSignature)):
		return decodePNG(data)
	case bytes.HasPrefix(data, []byte("\xff\xd8")):
		const pixelsPerBit = 64 // a block of 8×8 costs at least one bit
		return decodeChecked(data, jpeg.DecodeConfig, jpeg.Decode, pixelsPerBit*bits)
	case bytes.HasPrefix(data, []byte("BM")):
		return decodeChecked(data, bmp.DecodeConfig, bmp.Decode, bits)
	case isNetpbm(data):
		return decodeNetpbm(data)
	}
	return nil, errors.New("not a PNG, JPEG, BMP, PBM, PGM or PPM image; convert it to PNG")
}

func decodeChecked(data []byte, config func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error), maxPixels int64) (*Grey, error) {
	size, err := config(bytes.NewReader(data))
	if err != nil {
		return nil, undecodable(err)
	}
	if err := checkSize(size.Width, size.Height, 1, maxPixels); err != nil {
		return nil, err
	}
	return decodeWith(data, decode)
}

func decodeWith(data []byte, decode func(io.Reader) (image.Image, error)) (*Grey, error) {
	img, err := decode(bytes.NewReader(data))
	if err != nil {
		return nil, undecodable(err)
	}
	g := newGrey(img.Bounds().Dx(), img.Bounds().Dy())
	convert := rowConverter(img)
	for y := range g.Height {
		convert(g.row(y), y)
	}
	return g, nil
}

func undecodable(err error) error {
	return fmt.Errorf("the image is damaged, cut short or of a rare kind (%w); copy it again or convert it to PNG", err)
}

func rowConverter(img image.Image) func(dst []float64, y int) {
	interleaved := func(pix []byte, stride, channels int) func([]float64, int) {
		return func(dst []float64, y int) { fromBytes(dst, pix[y*stride:], channels) }
	}
	switch img := img.(type) {
	case *image.Gray:
		return interleaved(img.Pix, img.Stride, 1)
	case *image.YCbCr: // JPEG's Y is Rec. 601 luma already
		return interleaved(img.Y, img.YStride, 1)
	case *image.RGBA:
		return interleaved(img.Pix, img.Stride, 4)
	case *image.NRGBA:
		return interleaved(img.Pix, img.Stride, 4)
	case *image.Paletted:
		var levels [256]float64
		for i, c := range img.Palette {
			levels[i] = colorLuma(c)
		}
		return func(dst []float64, y int) {
			for x, index := range img.Pix[y*img.Stride:][:len(dst)] {
				dst[x] = levels[index]
			}
		}
	}
	return func(dst []float64, y int) {
		for x := range dst {
			dst[x] = colorLuma(img.At(x, y))
		}
	}
}

// fromBytes converts pixels of grey, grey and alpha, RGB or RGBA bytes.
func fromBytes(dst []float64, src []byte, channels int) {
	if channels < 3 {
		for x := range dst {
			dst[x] = float64(src[x*channels])
		}
		return
	}
	for x := range dst {
		p := src[x*channels:][:3]
		dst[x] = luma(int(p[0]), int(p[1]), int(p[2]))
	}
}

func colorLuma(c color.Color) float64 {
	const levelsPerByte = 0xffff / 0xff
	switch c := c.(type) { // the RGBA method would darken these by their alpha
	case color.NRGBA:
		return luma(int(c.R), int(c.G), int(c.B))
	case color.NRGBA64:
		return luma(int(c.R), int(c.G), int(c.B)) / levelsPerByte
	}
	r, g, b, _ := c.RGBA()
	return luma(int(r), int(g), int(b)) / levelsPerByte
}
