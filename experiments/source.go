package experiments

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"repro/internal/strictyaml"
)

//go:embed demo.yaml grnet mvgl networks pg-mflrr
var shipped embed.FS

// Starter is a commented experiment file that runs as it is.
//
//go:embed starter.yaml
var Starter []byte

// Source is an experiment file and the changes that a command line makes to it.
// It holds all that another process needs to arrive at the same [Experiment].
type Source struct {
	// File labels errors, and gives the default name.
	File string
	Text []byte
	// Dir is where relative paths start.
	Dir string
	// Set holds assignments such as models.GrNet.rate=0.1, in which * stands for every name.
	Set []string
	// Models and Datasets, if not empty, choose rows and columns by name or label. * matches any text.
	Models, Datasets []string
}

// Find reads the file at a path or, if there is none, the shipped experiment of that name.
// If neither exists, the error is [fs.ErrNotExist].
func Find(name string) (Source, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return readSource(name)
	}
	return FindShipped(name)
}

// FindShipped returns a built-in experiment. Its relative paths start at the current folder.
func FindShipped(name string) (Source, error) {
	text, err := shipped.ReadFile(strings.ToLower(name) + ".yaml")
	if err != nil {
		return Source{}, notFoundError(name)
	}
	dir, err := os.Getwd()
	return Source{File: name, Text: text, Dir: dir}, err
}

func readSource(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer file.Close()
	text, readErr := io.ReadAll(io.LimitReader(file, strictyaml.MaxBytes+1))
	dir, dirErr := filepath.Abs(filepath.Dir(path))
	return Source{File: path, Text: text, Dir: dir}, errors.Join(readErr, dirErr)
}

type notFoundError string

func (name notFoundError) Error() string {
	if filepath.Ext(string(name)) != "" {
		return fmt.Sprintf("there is no experiment file %s", string(name))
	}
	files, _ := filepath.Glob("*.y*ml")
	return strictyaml.Unknown("experiment", string(name), append(Shipped(), files...)).Error()
}

func (notFoundError) Unwrap() error { return fs.ErrNotExist }

// Shipped lists the names of the experiments that are built in.
func Shipped() []string {
	inFolders, _ := fs.Glob(shipped, "*/*.yaml")
	names := []string{"demo"}
	for _, path := range inFolders {
		names = append(names, strings.TrimSuffix(path, ".yaml"))
	}
	return names
}

// Name returns the name that the experiment's runs are stored under, without validating the rest.
func (s Source) Name() (string, error) {
	name, err := s.peek("name")
	return cmp.Or(name, s.DefaultName()), err
}

// Title returns the experiment's title, if it has one, without validating the rest.
func (s Source) Title() (string, error) { return s.peek("title") }

func (s Source) peek(key string) (string, error) {
	root, err := strictyaml.Parse(s.File, s.Text)
	if value := strictyaml.Get(root, key); !strictyaml.IsNull(value) {
		return value.Value, nil
	}
	return "", err
}

// DefaultName returns the name of an experiment whose file gives none.
func (s Source) DefaultName() string {
	return strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File))
}
