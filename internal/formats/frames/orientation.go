package frames

import (
	"bytes"
	"sync"

	"github.com/bep/imagemeta"
)

// orientation is the EXIF tag by which a camera says how a viewer is to turn the stored pixels. 1 leaves them as they are.
type orientation uint16

// orientationOf ignores damaged metadata, as viewers do.
func orientationOf(data []byte, format imagemeta.ImageFormat) orientation {
	found := orientation(1)
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: format, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok {
				found = orientation(value)
			}
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// upright returns the picture as a viewer shows it.
func (p picture) upright(o orientation) picture {
	if o < 2 || o > 8 {
		return p
	}
	// A stored pixel's index is start + x·across + y·down, for its place x, y in the upright picture.
	width, height, start, across, down := p.width, p.height, 0, 1, p.width
	if o >= 5 {
		width, height, across, down = height, width, down, across
	}
	if o == 2 || o == 3 || o == 6 || o == 7 {
		start, across = (width-1)*across, -across
	}
	if o == 3 || o == 4 || o == 7 || o == 8 {
		start, down = start+(height-1)*down, -down
	}
	grey, colour := sync.OnceValue(p.grey), sync.OnceValue(p.colour)
	return picture{width, height, func(dst []float64, y int) {
		stored := grey().Pix
		for x := range dst {
			dst[x] = stored[start+x*across+y*down]
		}
	}, func(dst []byte, y int) {
		stored := colour().Pix
		for x := range width {
			copy(dst[3*x:][:3], stored[3*(start+x*across+y*down):])
		}
	}}
}
