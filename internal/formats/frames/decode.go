package frames

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"

	"golang.org/x/image/bmp"
)

// Decode decodes a PNG, JPEG, BMP, PBM, PGM or PPM file, recognised by its content.
// Colour becomes Rec. 601 luma, and transparency is ignored.
func Decode(data []byte) (*Grey, error) { return decode(data, picture.grey) }

// DecodeResized is [Decode] and then [Grey.Resize], without a frame of the full size in between.
func DecodeResized(data []byte, width, height int) (*Grey, error) {
	return decode(data, func(p picture) *Grey { return p.resize(width, height) })
}

func decode(data []byte, finish func(picture) *Grey) (*Grey, error) {
	var p picture
	var err error
	switch bits := 8 * int64(len(data)); {
	case bytes.HasPrefix(data, []byte(pngSignature)):
		buffers := idlePNGBuffers.Get().(*pngBuffers)
		defer idlePNGBuffers.Put(buffers)
		p, err = buffers.decode(data)
	case bytes.HasPrefix(data, []byte("\xff\xd8")):
		p, err = decodeJPEG(data)
	case bytes.HasPrefix(data, []byte("BM")):
		if _, err = checkedConfig(data, bmp.DecodeConfig, bits); err == nil {
			p, err = decodeWith(data, bmp.Decode)
		}
	case isNetpbm(data):
		var g *Grey
		if g, err = decodeNetpbm(data); err == nil {
			p = g.picture()
		}
	default:
		err = errors.New("not a PNG, JPEG, BMP, PBM, PGM or PPM image; convert it to PNG")
	}
	if err != nil {
		return nil, err
	}
	return finish(p), nil
}

func checkedConfig(data []byte, config func(io.Reader) (image.Config, error), maxPixels int64) (image.Config, error) {
	size, err := config(bytes.NewReader(data))
	if err != nil {
		return size, undecodable(err)
	}
	return size, checkSize(size.Width, size.Height, 1, maxPixels)
}

func decodeWith(data []byte, decode func(io.Reader) (image.Image, error)) (picture, error) {
	img, err := decode(bytes.NewReader(data))
	if err != nil {
		return picture{}, undecodable(err)
	}
	return picture{img.Bounds().Dx(), img.Bounds().Dy(), rowConverter(img)}, nil
}

func undecodable(err error) error {
	return fmt.Errorf("the image is damaged, cut short or of a rare kind (%w); copy it again or convert it to PNG", err)
}

func rowConverter(img image.Image) func(dst []float64, y int) {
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

func interleaved(pix []byte, stride, channels int) func(dst []float64, y int) {
	return func(dst []float64, y int) { fromBytes(dst, pix[y*stride:], channels) }
}

// byteLevels holds each byte as a float, which is quicker to look up than to convert.
var byteLevels = func() (levels [256]float64) {
	for i := range levels {
		levels[i] = float64(i)
	}
	return levels
}()

// fromBytes converts pixels of grey, grey and alpha, RGB or RGBA bytes.
func fromBytes(dst []float64, src []byte, channels int) {
	levels, x := &byteLevels, 0
	for ; channels == 1 && x+4 <= len(dst); x += 4 {
		to, from := dst[x:x+4:x+4], src[x:x+4:x+4]
		to[0], to[1], to[2], to[3] = levels[from[0]], levels[from[1]], levels[from[2]], levels[from[3]]
	}
	if channels < 3 {
		for ; x < len(dst); x++ {
			dst[x] = levels[src[x*channels]]
		}
		return
	}
	for i := 0; x < len(dst); x, i = x+1, i+channels {
		p := src[i : i+3 : i+3]
		dst[x] = weigh(levels[p[0]], levels[p[1]], levels[p[2]])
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
