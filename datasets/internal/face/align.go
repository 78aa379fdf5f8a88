package face

import (
	"cmp"
	"context"
	"math/cmplx"
	"slices"

	"repro/internal/formats/frames"
)

// Template says where the five points belong in a square picture.
type Template struct {
	Side   int
	Points Points
}

// Templates are the usual ones: that of ArcFace and the networks trained like it, and that of dlib's face network.
var Templates = map[string]Template{
	"arcface": {112, Points{38.29 + 51.70i, 73.53 + 51.50i, 56.03 + 71.74i, 41.55 + 92.37i, 70.73 + 92.20i}},
	"dlib":    {150, Points{47.7 + 47.1i, 100.3 + 47.1i, 74 + 78i, 50.4 + 103i, 97.7 + 103i}},
}

// Resized returns the template that shows the same part of a face at another size.
func (t Template) Resized(side int) Template {
	const corner = 0.5 + 0.5i // from the picture's corner to the first pixel's centre
	factor := complex(float64(side)/float64(t.Side), 0)
	return Template{side, similarity{factor, factor*corner - corner}.apply(t.Points)}
}

// Align returns the picture turned, scaled and cut so that the points come nearest to the template's.
// The picture's border is repeated where the template reaches past it.
func (t Template) Align(picture *frames.Colour, points Points) *frames.Colour {
	return warp(picture, fit(points, t.Points).inverse(), t.Side)
}

// Usable reports whether points are finite and apart, so that they fix an alignment.
func (p Points) Usable() bool {
	const least, most = 1e-3, 1e3
	scale := cmplx.Abs(fit(p, Templates["arcface"].Points).factor)
	return least < scale && scale < most && cmplx.Abs(p.centre()) < 1e6
}

// similarity maps z to factor·z + shift: it turns, scales and moves.
type similarity struct{ factor, shift complex128 }

// fit returns the similarity that brings from nearest to to, by least squares.
func fit(from, to Points) similarity {
	var product, norm complex128
	for j := range from {
		z, w := from[j]-from.centre(), to[j]-to.centre()
		product += cmplx.Conj(z) * w
		norm += cmplx.Conj(z) * z
	}
	factor := product / norm
	return similarity{factor, to.centre() - factor*from.centre()}
}

func (p Points) centre() complex128 { return (p[0] + p[1] + p[2] + p[3] + p[4]) / 5 }

func (s similarity) at(z complex128) complex128 { return s.factor*z + s.shift }

func (s similarity) inverse() similarity { return similarity{1 / s.factor, -s.shift / s.factor} }

func (s similarity) apply(p Points) Points {
	for j, z := range p {
		p[j] = s.at(z)
	}
	return p
}

// closeUp is ArcFace's template with a margin, in which the detector sees a whole head.
var closeUp = Template{160, similarity{1, 24 + 24i}.apply(Templates["arcface"].Points)}

// Refine improves the points of one face in each picture, in place. YuNet underestimates how far
// a head is tilted, so it looks again at a close-up that its last answer has set upright.
func (d Detector) Refine(ctx context.Context, pictures []*frames.Colour, points []Points) error {
	const threshold = 0.5
	closeUps := make([]*frames.Colour, len(pictures))
	for i, picture := range pictures {
		closeUps[i] = closeUp.Align(picture, points[i])
	}
	found, err := d.Find(ctx, closeUps, closeUp.Side, threshold)
	offCentre := func(f Face) float64 { return cmplx.Abs(f.Points.centre() - closeUp.Points.centre()) }
	for i, faces := range found {
		// A face further off than the eyes are apart is a neighbour's.
		faces = slices.DeleteFunc(faces, func(f Face) bool { return offCentre(f) > cmplx.Abs(closeUp.Points[1]-closeUp.Points[0]) })
		if len(faces) > 0 {
			nearest := slices.MinFunc(faces, func(a, b Face) int { return cmp.Compare(offCentre(a), offCentre(b)) })
			points[i] = fit(points[i], closeUp.Points).inverse().apply(nearest.Points)
		}
	}
	return err
}
