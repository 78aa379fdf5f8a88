package decode

import (
	"context"
	"errors"
	"fmt"

	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/spec"
	"repro/internal/formats/amc"
	"repro/internal/formats/array"
	"repro/internal/formats/frames"
	"repro/internal/formats/video"
)

// File reads a file by its extension. Motion, pictures and video give frames × features.
func File(ctx context.Context, f, skeleton files.File, image spec.Image) (array.Value, error) {
	switch kind := filetype.Extension(f.Name); {
	case filetype.ArrayReader(kind) != nil:
		return filetype.ArrayReader(kind)(f.Content)
	case kind == ".amc":
		bones, err := amc.ReadSkeleton(skeleton.Content)
		if err != nil {
			return array.Value{}, fmt.Errorf("its skeleton %s: %w", skeleton.Name, err)
		}
		a, err := bones.Positions(f.Content)
		return array.NewNumeric(a.Shape, a.Data), err
	case filetype.IsPicture(kind):
		picture, err := decodePicture(f.Content, image)
		if err != nil {
			return array.Value{}, err
		}
		return array.NewNumeric([]int{1, picture.Height, picture.Width}, picture.Pix), nil
	case filetype.IsVideo(kind):
		return decodeVideo(ctx, f, image)
	default:
		return array.Value{}, filetype.Unreadable(kind)
	}
}

// maxSequence bounds the numbers in the frames of one video, or of one folder of pictures.
const maxSequence = array.MaxElements

var errLongSequence = errors.New("the frames hold more than 2^28 numbers; make them smaller with image: {size: [width, height]}")

func decodeVideo(ctx context.Context, f files.File, image spec.Image) (array.Value, error) {
	clip := array.NewNumeric([]int{0, 0, 0}, nil)
	add := func(picture *frames.Grey) error {
		picture = resized(picture, image)
		clip.Shape = []int{clip.Shape[0] + 1, picture.Height, picture.Width}
		if clip.Data = append(clip.Data, picture.Pix...); len(clip.Data) > maxSequence {
			return errLongSequence
		}
		return nil
	}
	err := f.OnDisk(func(path string) error { return video.ReadFile(ctx, path, add) })
	return clip, err
}

func decodePicture(content []byte, i spec.Image) (picture *frames.Grey, err error) {
	if len(i.Size) == 2 {
		picture, err = frames.DecodeResized(content, i.Size[0], i.Size[1])
	} else {
		picture, err = frames.Decode(content)
	}
	if err != nil {
		return nil, err
	}
	return equalized(picture, i), nil
}

func resized(picture *frames.Grey, i spec.Image) *frames.Grey {
	if len(i.Size) == 2 {
		picture = picture.Resize(i.Size[0], i.Size[1])
	}
	return equalized(picture, i)
}

func equalized(picture *frames.Grey, i spec.Image) *frames.Grey {
	if i.Equalize {
		return picture.Equalize()
	}
	return picture
}
