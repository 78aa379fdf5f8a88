package frames

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/bep/imagemeta"
	"github.com/jsummers/gobmp"
	"golang.org/x/image/tiff"

	"repro/internal/formats/array"
)

// Decode decodes a PNG, JPEG, TIFF, BMP, PBM, PGM or PPM file, recognised by its content.
// The picture is turned upright, colour becomes Rec. 601 luma, and transparency is ignored.
func Decode(data []byte) (*Grey, error) { return decode(data, picture.grey) }

// DecodeResized is [Decode] and then [Grey.Resize], without a frame of the full size in between.
func DecodeResized(data []byte, width, height int) (*Grey, error) {
	return decode(data, func(p picture) *Grey { return p.resize(width, height) })
}

func decode[Frame any](data []byte, finish func(picture) *Frame) (*Frame, error) {
	if isNetpbm(data) {
		return readNetpbm(bufio.NewReader(bytes.NewReader(data)), 8*int64(len(data)), finish)
	}
	for _, c := range codecs {
		if bytes.HasPrefix(data, []byte(c.signature)) {
			p, err := c.picture(data)
			if err != nil {
				return nil, err
			}
			return finish(p), nil
		}
	}
	return nil, errors.New("not a PNG, JPEG, TIFF, BMP, PBM, PGM or PPM image; convert it to PNG")
}

// codec is a library's decoder, and what must be checked before it spends memory.
type codec struct {
	signature    string
	config       func(io.Reader) (image.Config, error)
	decode       func(io.Reader) (image.Image, error)
	pixelsPerBit int64                                      // the most that the format can pack
	check        func(data []byte, size image.Config) error // may be nil
	metadata     imagemeta.ImageFormat
}

// noMetadata is a format in which the library looks for nothing.
const noMetadata = imagemeta.ImageFormatAuto

var codecs = []codec{
	{"\x89PNG\r\n\x1a\n", png.DecodeConfig, png.Decode, array.MaxDeflateRatio, nil, imagemeta.PNG},
	{"\xff\xd8", jpeg.DecodeConfig, jpeg.Decode, 64, checkProgressive, imagemeta.JPEG},
	{"BM", gobmp.DecodeConfig, decodeBMP, 16, nil, noMetadata},
	{"II*\x00", tiff.DecodeConfig, tiff.Decode, array.MaxSide, checkOnePage(binary.LittleEndian), imagemeta.TIFF},
	{"MM\x00*", tiff.DecodeConfig, tiff.Decode, array.MaxSide, checkOnePage(binary.BigEndian), imagemeta.TIFF},
}

func (c codec) picture(data []byte) (picture, error) {
	size, err := c.config(bytes.NewReader(data))
	if err != nil {
		return picture{}, undecodable(err)
	}
	if err = checkSize(size.Width, size.Height, 1, c.pixelsPerBit*8*int64(len(data))); err == nil && c.check != nil {
		err = c.check(data, size)
	}
	if err != nil {
		return picture{}, err
	}
	img, err := c.decode(bytes.NewReader(data))
	if err != nil {
		return picture{}, undecodable(err)
	}
	stored := picture{img.Bounds().Dx(), img.Bounds().Dy(), rowConverter(img), colourConverter(img)}
	return stored.upright(orientationOf(data, c.metadata)), nil
}

// decodeBMP makes the file's end an error, since the library takes it for the end of run-length data.
func decodeBMP(r io.Reader) (image.Image, error) { return gobmp.Decode(io.MultiReader(r, cutShort{})) }

type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// checkOnePage refuses a TIFF stack, of which the library would read only the first page.
func checkOnePage(order binary.ByteOrder) func([]byte, image.Config) error {
	return func(data []byte, _ image.Config) error {
		const entrySize = 12
		directory := data[order.Uint32(data[4:]):] // The library has read this far.
		next := directory[2+entrySize*int(order.Uint16(directory)):]
		if len(next) >= 4 && order.Uint32(next) != 0 {
			return errors.New("the TIFF file has several pages; save each as a file, and number them with {frame} in files")
		}
		return nil
	}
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

// fromBytes converts pixels of grey, RGB or RGBA bytes.
func fromBytes(dst []float64, src []byte, channels int) {
	if channels == 1 {
		for x, level := range src[:len(dst)] {
			dst[x] = byteLevels[level]
		}
		return
	}
	for x := range dst {
		p := src[x*channels:][:3]
		dst[x] = weigh(byteLevels[p[0]], byteLevels[p[1]], byteLevels[p[2]])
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
