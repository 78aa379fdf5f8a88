// Package filetype says which reader a file gets, by its extension in lower case, with the dot.
package filetype

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/formats/jsonarray"
	"repro/internal/formats/matfile"
	"repro/internal/formats/matrixmarket"
	"repro/internal/formats/npy"
	"repro/internal/formats/ntu"
	"repro/internal/formats/video"
	"repro/internal/words"
)

var (
	arrayReaders = map[string]func([]byte) (array.Value, error){
		".mat": matfile.Read, ".h5": matfile.Read, ".hdf5": matfile.Read, ".npy": npy.Read, ".npz": npy.ReadNPZ, ".json": jsonarray.Read,
		".skeleton": asValue(ntu.Read), ".mtx": asValue(matrixmarket.Read),
	}
	textExtensions    = []string{".csv", ".tsv", ".txt", ".dat"}
	pictureExtensions = []string{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"}
	pickleExtensions  = []string{".pkl", ".pickle", ".pt", ".pth"}
)

func asValue(read func([]byte) (array.Array, error)) func([]byte) (array.Value, error) {
	return func(content []byte) (array.Value, error) {
		a, err := read(content)
		return array.Value{Array: a}, err
	}
}

// TextReader returns a reader of numeric text.
func TextReader(options delimited.Options) func([]byte) (array.Value, error) {
	return asValue(options.Read)
}

// IsText reports whether the file is numeric text, as one without an extension is taken to be.
func IsText(extension string) bool {
	return extension == "" || slices.Contains(textExtensions, extension)
}

// IsPickle reports whether the file is one of Python's pickles, which [Unreadable] says how to convert.
func IsPickle(extension string) bool { return slices.Contains(pickleExtensions, extension) }

// ArrayReader returns the reader of a file that holds arrays, or nil for any other.
func ArrayReader(extension string) func([]byte) (array.Value, error) {
	if IsText(extension) {
		return asValue(delimited.Read)
	}
	return arrayReaders[extension]
}

// IsPicture reports whether the file is one picture.
func IsPicture(extension string) bool { return slices.Contains(pictureExtensions, extension) }

// IsVideo reports whether ffmpeg reads the file.
func IsVideo(extension string) bool { return slices.Contains(video.Extensions, extension) }

// Readable reports whether the file has a reader.
func Readable(extension string) bool {
	return ArrayReader(extension) != nil || extension == ".amc" || IsPicture(extension) || IsVideo(extension)
}

// Unreadable is the error for a file that has no reader.
func Unreadable(extension string) error {
	if IsPickle(extension) {
		return fmt.Errorf("a %s file is a Python pickle, which is never loaded because it can run any code; "+
			"if you trust it, load it in Python and save each array or list of labels with numpy.save", extension)
	}
	known := slices.Concat(words.Keys(arrayReaders), textExtensions, []string{".amc"}, pictureExtensions, video.Extensions)
	return fmt.Errorf("%s files cannot be read, unless they are numeric text and the dataset says format: text; these can: %s", extension, strings.Join(known, " "))
}

// Extension returns the extension of a name, as the other functions take it.
func Extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Stem returns a name without its folders and its extension.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
