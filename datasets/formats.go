package datasets

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/internal/formats/amc"
	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/formats/frames"
	"repro/internal/formats/jsonarray"
	"repro/internal/formats/matfile"
	"repro/internal/formats/npy"
	"repro/internal/formats/video"
)

var (
	arrayReaders = map[string]func([]byte) (array.Value, error){
		".mat": matfile.Read, ".h5": matfile.Read, ".hdf5": matfile.Read, ".npy": npy.Read, ".npz": npy.ReadNPZ, ".json": jsonarray.Read,
		".csv": readText, ".tsv": readText, ".txt": readText, ".dat": readText, "": readText,
	}
	pictureExtensions = []string{".png", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"}
	videoExtensions   = []string{".avi", ".mp4", ".m4v", ".mov", ".mkv", ".mpg", ".mpeg", ".webm", ".wmv"}
)

func readText(content []byte) (array.Value, error) {
	a, err := delimited.Read(content)
	return array.NewNumeric(a.Shape, a.Data), err
}

func isPicture(extension string) bool { return slices.Contains(pictureExtensions, extension) }
func isVideo(extension string) bool   { return slices.Contains(videoExtensions, extension) }

func readable(extension string) bool {
	return arrayReaders[extension] != nil || extension == ".amc" || isPicture(extension) || isVideo(extension)
}

func errNoReader(extension string) error {
	known := slices.Concat(sortedKeys(arrayReaders)[1:], []string{".amc"}, pictureExtensions, videoExtensions)
	return fmt.Errorf("%s files cannot be read; these can: %v", extension, known)
}

// file is the name and content of one file.
type file struct {
	name    string
	content []byte
}

// decodeFile reads a file by its extension. Motion, pictures and video give frames × features.
func decodeFile(ctx context.Context, f, skeleton file, image Image) (array.Value, error) {
	switch kind := extension(f.name); {
	case arrayReaders[kind] != nil:
		return arrayReaders[kind](f.content)
	case kind == ".amc":
		bones, err := amc.ReadSkeleton(skeleton.content)
		if err != nil {
			return array.Value{}, fmt.Errorf("its skeleton %s: %w", skeleton.name, err)
		}
		a, err := bones.Positions(f.content)
		return array.NewNumeric(a.Shape, a.Data), err
	case isPicture(kind):
		picture, err := image.decode(f.content)
		if err != nil {
			return array.Value{}, err
		}
		return array.NewNumeric([]int{1, picture.Height, picture.Width}, picture.Pix), nil
	case isVideo(kind):
		return decodeVideo(ctx, f.content, image)
	default:
		return array.Value{}, errNoReader(kind)
	}
}

// maxSequence bounds the numbers in the frames of one video, or of one folder of pictures.
const maxSequence = array.MaxElements

var errLongSequence = errors.New("the frames hold more than 2^28 numbers; make them smaller with image: {size: [width, height]}")

func decodeVideo(ctx context.Context, content []byte, image Image) (array.Value, error) {
	clip := array.NewNumeric([]int{0, 0, 0}, nil)
	err := video.Read(ctx, content, func(picture *frames.Grey) error {
		picture = image.apply(picture)
		clip.Shape = []int{clip.Shape[0] + 1, picture.Height, picture.Width}
		if clip.Data = append(clip.Data, picture.Pix...); len(clip.Data) > maxSequence {
			return errLongSequence
		}
		return nil
	})
	return clip, err
}

func (i Image) decode(content []byte) (picture *frames.Grey, err error) {
	if len(i.Size) == 2 {
		picture, err = frames.DecodeResized(content, i.Size[0], i.Size[1])
	} else {
		picture, err = frames.Decode(content)
	}
	if err != nil {
		return nil, err
	}
	return i.equalized(picture), nil
}

func (i Image) apply(picture *frames.Grey) *frames.Grey {
	if len(i.Size) == 2 {
		picture = picture.Resize(i.Size[0], i.Size[1])
	}
	return i.equalized(picture)
}

func (i Image) equalized(picture *frames.Grey) *frames.Grey {
	if i.Equalize {
		return picture.Equalize()
	}
	return picture
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
