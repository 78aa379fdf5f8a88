package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"repro/datasets/internal/synth"
	"repro/datasets/internal/tree"
	"repro/datasets/spec"
)

// MissingError reports data that is not there. Its message says how to get it.
type MissingError struct {
	// Fetchable is true if [Fetch] can download the data.
	Fetchable bool
	message   string
}

func (e *MissingError) Error() string { return e.message }

// Origin is where a dataset's files are: an archive, a folder, one file of a folder, or the generator.
type Origin struct {
	path     string
	archive  string // the archive's suffix
	file     string // the one file, if path named it
	generate *spec.Generate
}

// Folders are where a relative path is looked for: first in Data, which also receives
// downloads, and then in Base, the experiment file's folder.
type Folders struct{ Data, Base string }

// At returns the origin at a path, or a [*MissingError].
func At(path string) (Origin, error) {
	o, ok := originAt(path)
	if !ok {
		return o, &MissingError{message: "there is nothing at " + path}
	}
	return o, nil
}

// Path returns the folder or the archive.
func (o Origin) Path() string { return o.path }

// File returns the name of the one file in that folder that was asked for, or "".
func (o Origin) File() string { return o.file }

// Packed reports whether the files are in an archive.
func (o Origin) Packed() bool { return o.archive != "" }

// originAt returns the origin at a path, and false if nothing is there.
func originAt(path string) (Origin, bool) {
	info, err := os.Stat(path)
	switch suffix := tree.ArchiveSuffix(path); {
	case err != nil: // Reading a forbidden path gives a better message than calling it absent.
		return Origin{path: path}, errors.Is(err, fs.ErrPermission)
	case info.IsDir():
		return Origin{path: path}, true
	case suffix != "" && info.Mode().IsRegular():
		return Origin{path: path, archive: suffix}, true
	}
	return Origin{path: filepath.Dir(path), file: filepath.Base(path)}, true
}

func (o Origin) open(ctx context.Context) (tree.Tree, error) {
	switch {
	case o.generate != nil:
		return tree.Memory(synth.Files(o.generate.Synth())), nil
	case o.archive != "":
		files, err := tree.Open(ctx, o.path, o.archive)
		if err != nil {
			return nil, fmt.Errorf("cannot read the archive %s: %w", o.path, err)
		}
		return files, nil
	}
	return tree.Folder(o.path), nil
}

func (o Origin) String() string {
	if o.generate != nil {
		return "the generated files"
	}
	return filepath.Join(o.path, o.file)
}

// Show names one of the origin's files in a message.
func (o Origin) Show(name string) string {
	switch {
	case o.archive != "":
		return o.path + ": " + name
	case filepath.IsAbs(name):
		return name
	}
	return filepath.Join(o.path, name)
}

// places returns where a path from an experiment file may be, in order of preference.
func (e Folders) places(path string) []string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return []string{filepath.Clean(path)}
	}
	beside := filepath.Join(e.Base, path)
	if e.Data == "" {
		return []string{beside}
	}
	return slices.Compact([]string{filepath.Join(e.Data, path), beside})
}

// Find returns the absolute path of a file that an experiment names, or a [*MissingError].
func (e Folders) Find(name string) (string, error) {
	places := e.places(name)
	for _, place := range places {
		if _, ok := originAt(place); ok {
			return filepath.Abs(place)
		}
	}
	return "", &MissingError{message: "there is nothing at " + strings.Join(places, " or ")}
}

// Advice is what the catalogue knows about getting a dataset that is absent.
type Advice struct {
	// Entry is the name by which `repro data fetch` would download this very file, or "".
	Entry string
	// Obtain says how to get the data by hand.
	Obtain string
}

// Locate finds the data. An archive may have been unpacked, and a folder may still be packed.
func Locate(keys spec.Spec, folders Folders, advice Advice) (Origin, error) {
	if keys.Generate != nil {
		return Origin{generate: keys.Generate}, nil
	}
	places := folders.places(cmp.Or(keys.Path, keys.Manifest, keys.Index))
	candidates := slices.Clone(places)
	for _, place := range places {
		candidates = append(candidates, otherForms(place, keys)...)
	}
	for _, candidate := range candidates {
		if o, ok := originAt(candidate); ok {
			if keys.Path == "" {
				o.file = ""
			}
			return o, nil
		}
	}
	return Origin{}, missing(keys, folders, advice, strings.Join(places, " or "))
}

func otherForms(place string, keys spec.Spec) []string {
	var forms []string
	suffix := tree.ArchiveSuffix(place)
	stem := place[:len(place)-len(suffix)]
	if suffix != "" {
		forms = append(forms, stem)
		if patterns, _ := spec.ParsePatterns(keys.Files); len(patterns) > 0 && patterns[0].Folder() != "" {
			forms = append(forms, filepath.Join(filepath.Dir(place), patterns[0].Folder()))
		}
	}
	for _, other := range tree.ArchiveSuffixes {
		forms = append(forms, stem+other)
	}
	return forms
}

// missing explains how to get data that is not at the place described.
func missing(keys spec.Spec, folders Folders, advice Advice, where string) *MissingError {
	lines := []string{"there is nothing at " + where}
	fetchable := keys.Download.URL != ""
	switch {
	case fetchable && advice.Entry != "":
		lines = append(lines, "Download it with: repro data fetch "+advice.Entry+" --data "+shellescape.Quote(cmp.Or(folders.Data, folders.Base, ".")))
	case fetchable:
		lines = append(lines, "Add --fetch to the run command to download it from "+keys.Download.URL)
	default:
		lines = append(lines, manualSteps(keys, folders, advice))
	}
	return &MissingError{fetchable, strings.Join(lines, "\n")}
}

// destination returns where absent data belongs. An archive keeps its suffix even if path names a folder.
func destination(keys spec.Spec, folders Folders) string {
	place := folders.places(cmp.Or(keys.Path, keys.Manifest, keys.Index))[0]
	if address, err := url.Parse(keys.Download.URL); err == nil && tree.ArchiveSuffix(place) == "" {
		place += tree.ArchiveSuffix(address.Path)
	}
	return place
}

// manualSteps says how to put the data in place by hand.
func manualSteps(keys spec.Spec, folders Folders, advice Advice) string {
	var lines []string
	if advice.Obtain != "" {
		lines = append(lines, advice.Obtain)
	}
	place := destination(keys, folders)
	if keys.Download.URL != "" {
		lines = append(lines, "Download "+keys.Download.URL+" with a browser and save it as "+place)
	} else {
		lines = append(lines, "Put the data at "+place+", or say where it is with --data or the key path.")
	}
	if len(keys.Files) > 0 {
		lines = append(lines, "Expected layout: "+strings.Join(keys.Files, " or ")+" (the key files changes that)")
	}
	return strings.Join(lines, "\n")
}
