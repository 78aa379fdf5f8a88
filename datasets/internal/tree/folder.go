package tree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// Folder returns the tree of a folder on disk. It follows symbolic links, and is only walked
// if Names is called. Other methods also take absolute names, and names that start with "..".
func Folder(root string) Tree {
	f := &folder{root: root}
	f.names = sync.OnceValues(func() ([]string, error) {
		var names []string
		err := f.walk(".", nil, &names)
		slices.Sort(names)
		return names, err
	})
	return f
}

type folder struct {
	root  string
	names func() ([]string, error)
}

func (f *folder) Names() ([]string, error) { return f.names() }
func (f *folder) Close() error             { return nil }

func (f *folder) locate(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.root, name)
}

func (f *folder) walk(dir string, above []fs.FileInfo, names *[]string) error {
	info, err := os.Stat(f.locate(dir))
	if err != nil || slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return err
	}
	files, folders, err := f.list(dir)
	if err != nil {
		return err
	}
	if *names = append(*names, files...); len(*names) > MaxFiles {
		return errTooMany
	}
	for _, inner := range folders {
		if err := f.walk(inner, append(above, info), names); err != nil {
			return err
		}
	}
	return nil
}

// list counts a broken link as a file, so that reading it fails and no sample vanishes unnoticed.
func (f *folder) list(dir string) (files, folders []string, err error) {
	entries, err := os.ReadDir(f.locate(dir))
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		name, isDir := path.Join(dir, entry.Name()), entry.IsDir()
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // A junction on Windows is irregular.
			info, err := os.Stat(f.locate(name))
			isDir = err == nil && info.IsDir()
		}
		if isDir {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	return files, folders, err
}

func (f *folder) Dir(name string) []string {
	files, _, _ := f.list(name)
	return files
}

func (f *folder) Has(name string) bool {
	info, err := os.Stat(f.locate(name))
	return err == nil && !info.IsDir()
}

func (f *folder) Open(name string) (io.ReadCloser, int64, error) {
	info, err := os.Stat(f.locate(name))
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file")
	}
	file, err := os.Open(f.locate(name))
	return file, info.Size(), err
}
