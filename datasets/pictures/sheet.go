package pictures

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"repro/internal/formats/frames"
)

// Sheet is a contact sheet.
type Sheet []Strip

// Strip is some frames of one clip.
type Strip struct {
	Name string
	Counts
	// Width and Height are those of the last picture. The tiles are scaled to fit the sheet.
	Width, Height int
	tiles         []*image.RGBA
}

// The sizes of a sheet, in pixels.
const (
	tileSide, gap, captionHeight = 160, 4, 20
	// sheetTiles is the width up to which strips of few frames stand side by side.
	sheetTiles = 9
)

// Spread returns count values, evenly spaced from the first to the last, or all if there are no more.
func Spread[T any](values []T, count int) []T {
	if len(values) <= count {
		return values
	}
	spread := make([]T, count)
	for i := range spread {
		spread[i] = values[i*(len(values)-1)/max(count-1, 1)]
	}
	return spread
}

// Strip returns about evenly spaced pictures of a clip, as the last step gets them, or as the models do if they get grey levels.
func (e *Extractor) Strip(ctx context.Context, name string, clip Clip, count int) (Strip, error) {
	s := Strip{Name: name}
	seen, stride := 0, 1
	err := e.cropped(ctx, clip, lookahead, &s.Counts)(func(picture *frames.Colour) error {
		if seen++; (seen-1)%stride != 0 {
			return nil
		}
		if e.describer == nil {
			picture = e.grey(picture).Colour()
		} else {
			picture = e.treated(picture)
		}
		s.Width, s.Height, s.tiles = picture.Width, picture.Height, append(s.tiles, tile(picture))
		if len(s.tiles) == 4*count { // The clip's length is not known, so every other one goes when there are too many.
			for i := range 2 * count {
				s.tiles[i] = s.tiles[2*i]
			}
			s.tiles, stride = s.tiles[:2*count], 2*stride
		}
		return nil
	})
	s.tiles = Spread(s.tiles, count)
	return s, err
}

// tile shrinks a large picture smoothly, and enlarges a small one by a whole factor, so that its pixels show.
func tile(picture *frames.Colour) *image.RGBA {
	side := max(picture.Width, picture.Height)
	if side > tileSide {
		picture = picture.Resize(max(1, picture.Width*tileSide/side), max(1, picture.Height*tileSide/side))
	}
	zoom := max(1, tileSide/side)
	t := image.NewRGBA(image.Rect(0, 0, zoom*picture.Width, zoom*picture.Height))
	for y := range t.Rect.Dy() {
		for x := range t.Rect.Dx() {
			pixel := picture.Row(y / zoom)[x/zoom*3:]
			t.SetRGBA(x, y, color.RGBA{pixel[0], pixel[1], pixel[2], 255})
		}
	}
	return t
}

// Caption says what a strip shows.
func (s Strip) Caption() string {
	if s.tiles == nil {
		return s.Name + ": no frame has a face"
	}
	caption := fmt.Sprintf("%s: %d×%d", s.Name, s.Width, s.Height)
	if s.Faceless > 0 {
		caption += fmt.Sprintf(", no face in %d of %d frames", s.Faceless, s.Frames)
	}
	if s.Restarts > 0 {
		caption += fmt.Sprintf(", face lost %d×", s.Restarts)
	}
	return caption
}

// Image draws the strips, each under its caption.
func (s Sheet) Image() (image.Image, error) {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	letters, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: 13, DPI: 72})
	if err != nil {
		return nil, err
	}
	tiles, cell := 1, image.Pt(gap, 0)
	for _, strip := range s {
		tiles = max(tiles, len(strip.tiles))
		cell.X = max(cell.X, min(font.MeasureString(letters, strip.Caption()).Ceil()+gap, sheetTiles*tileSide))
		for _, t := range strip.tiles {
			cell.Y = max(cell.Y, t.Rect.Dy())
		}
	}
	cell = image.Pt(max(cell.X, tiles*(tileSide+gap)), captionHeight+cell.Y+gap)
	across := max(1, min(len(s), sheetTiles*(tileSide+gap)/cell.X))
	page := image.NewRGBA(image.Rect(0, 0, gap+across*cell.X, (len(s)+across-1)/across*cell.Y))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	for i, strip := range s {
		corner := image.Pt(gap+i%across*cell.X, i/across*cell.Y+captionHeight)
		(&font.Drawer{Dst: page, Src: image.Black, Face: letters, Dot: fixed.P(corner.X, corner.Y-gap-1)}).DrawString(strip.Caption())
		for j, t := range strip.tiles {
			draw.Draw(page, t.Rect.Add(corner).Add(image.Pt(j*(tileSide+gap), 0)), t, image.Point{}, draw.Src)
		}
	}
	return page, nil
}
