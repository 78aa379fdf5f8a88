// Package bundle packs one run for a reviewer: the experiment, the sources of its methods, the records
// and the tables. It holds the hashes of the data, but no data, and nothing that names the author's machine.
// docs/formats.md describes the file.
//
// A [Bundle] is always an ordinary folder with a project and a store in it, so that what reads a run can read it.
// [New] fills one from a run and [Bundle.Write] zips it; [Open] unpacks it again.
package bundle

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/experiments"
	"repro/runner/record"
)

const (
	formatName = "repro-bundle"
	version    = 1

	indexName  = "bundle.json"
	projectDir = "project"
	storeDir   = "store"
)

// Index describes a bundle. Its paths start at the bundle's top, and have forward slashes.
type Index struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Name and Run name the manifest in the bundle's store.
	Name string `json:"name"`
	Run  string `json:"run"`
	// Experiment is the experiment file. The next three are the flags that it ran with.
	Experiment string   `json:"experiment"`
	Set        []string `json:"set,omitempty"`
	Models     []string `json:"models,omitempty"`
	Datasets   []string `json:"datasets,omitempty"`
	// Data holds the hash of each dataset's content and preparation, by label.
	Data map[string]string `json:"data"`
	// LeftOut holds the SHA-256 of each file that a method read, but that is data and not source, such as its weights.
	LeftOut map[string]string `json:"left_out,omitempty"`
	// Files holds the SHA-256 of every other file of the bundle.
	Files map[string]string `json:"files"`
}

// Bundle is a bundle in a temporary folder. Close it to remove that.
type Bundle struct {
	Index
	Store    *record.Store
	Manifest *record.Manifest
	// Caveats says what a reviewer needs besides the data, if the bundle is new.
	Caveats []string
	// Altered lists the files that are absent or differ from their checksums, if the bundle was opened.
	Altered []string

	root *os.Root
}

func newBundle() (*Bundle, error) {
	dir, err := os.MkdirTemp("", "repro-bundle-")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &Bundle{Store: record.Open(filepath.Join(dir, storeDir)), root: root}, nil
}

// Close removes the bundle's folder.
func (b *Bundle) Close() error {
	return errors.Join(b.root.Close(), os.RemoveAll(b.root.Name()))
}

// Add writes a file of the bundle. No name leads out of its folder.
func (b *Bundle) Add(name string, write func(io.Writer) error) error {
	return b.create(name, 0o644, write)
}

func (b *Bundle) create(name string, mode os.FileMode, write func(io.Writer) error) error {
	if err := b.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := b.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// ReadFile returns a file of the bundle.
func (b *Bundle) ReadFile(name string) ([]byte, error) { return b.root.ReadFile(name) }

// Source returns the experiment as it ran, with its paths starting in the bundle.
// Models and datasets, if not nil, choose in place of the author's flags.
func (b *Bundle) Source(models, datasets []string) (experiments.Source, error) {
	if models == nil {
		models = b.Models
	}
	if datasets == nil {
		datasets = b.Datasets
	}
	text, err := b.ReadFile(b.Experiment)
	return experiments.Source{
		File: path.Base(b.Experiment), Text: text, Dir: filepath.Join(b.root.Name(), filepath.FromSlash(path.Dir(b.Experiment))),
		Set: b.Set, Models: models, Datasets: datasets,
	}, err
}

// Sources names the project's files in a bundle that has been written or opened.
func (b *Bundle) Sources() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		if strings.HasPrefix(name, projectDir+"/") {
			names = append(names, b.inProject(name))
		}
	}
	return names
}

// inProject returns the path to a file from the experiment's folder.
func (b *Bundle) inProject(name string) string {
	relative, _ := filepath.Rel(filepath.FromSlash(path.Dir(b.Experiment)), filepath.FromSlash(name))
	return relative
}

// Supply links the files that were left out to those of the same names in a data folder.
// It returns a message for each that is not there, or is another file than the author's.
func (b *Bundle) Supply(dataDir string) (problems []string, err error) {
	if dataDir, err = filepath.Abs(dataDir); err != nil {
		return nil, err
	}
	for name, want := range b.LeftOut {
		relative := b.inProject(name)
		if !filepath.IsLocal(relative) {
			relative = path.Base(name)
		}
		file := filepath.Join(dataDir, relative)
		sum, err := checksumIn(os.DirFS(dataDir), filepath.ToSlash(relative))
		if err != nil {
			problems = append(problems, fmt.Sprintf("a method read %s, which is not in the bundle; put it at %s", relative, file))
			continue
		}
		if sum != want {
			problems = append(problems, file+" differs from the file that the method read")
		}
		if err := errors.Join(b.root.MkdirAll(path.Dir(name), 0o755), b.root.Symlink(file, name)); err != nil {
			return nil, err
		}
	}
	return problems, nil
}
