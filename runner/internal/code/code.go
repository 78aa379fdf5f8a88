// Package code says which code a piece of work runs, as a digest of its packages' source.
//
// The work is named by values, such as a model's options. Their types lead to packages, and
// those packages' imports to all the code that they can call.
package code

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const module = "repro"

// inert lists the packages that cannot change a score. The first only holds the source,
// and all that the second gives to a trial is in the trial's key.
var inert = []string{module, module + "/experiments"}

// Program is the code of a running program. It is safe for concurrent use.
type Program struct {
	// Source holds the module's files, by their paths from its root.
	Source fs.FS
	// Platform describes all else that affects the arithmetic: the compiler, the libraries and the processor.
	Platform string
	// Executable is a digest of the whole program. It stands for any code that Source lacks.
	Executable string

	mu       sync.Mutex
	packages map[string]*summary
}

// summary is what one package adds to a digest.
type summary struct {
	digest string
	// imports lists the packages of this module that it imports.
	imports []string
}

// Digest identifies the code of some packages, given by import path, and of all that they import.
func (p *Program) Digest(packages ...string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	reached := map[string]*summary{}
	p.reach(reached, packages)
	hash := sha256.New()
	fmt.Fprintln(hash, p.Platform)
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		fmt.Fprintln(hash, name, reached[name].digest)
	}
	return hex.EncodeToString(hash.Sum(nil))[:12]
}

func (p *Program) reach(reached map[string]*summary, packages []string) {
	for _, name := range packages {
		if reached[name] == nil && !slices.Contains(inert, name) {
			reached[name] = p.summaryOf(name)
			p.reach(reached, reached[name].imports)
		}
	}
}

func (p *Program) summaryOf(name string) *summary {
	if p.packages == nil {
		p.packages = map[string]*summary{}
	}
	if p.packages[name] == nil {
		s, err := p.read(name)
		if err != nil {
			s = &summary{digest: p.Executable}
		}
		p.packages[name] = s
	}
	return p.packages[name]
}

// read hashes the files in a package's folder, but for its tests, and those that it embeds.
func (p *Program) read(name string) (*summary, error) {
	dir, ours := strings.CutPrefix(name, module+"/")
	files, _ := fs.Glob(p.Source, dir+"/*.*") // only a bad pattern is an error
	if !ours || len(files) == 0 {
		return nil, fs.ErrNotExist
	}
	s, hash := new(summary), sha256.New()
	for i := 0; i < len(files); i++ { // embedded files join the list on the way
		if strings.HasSuffix(files[i], "_test.go") {
			continue
		}
		text, err := fs.ReadFile(p.Source, files[i])
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(hash, files[i], len(text))
		hash.Write(text)
		if path.Ext(files[i]) != ".go" {
			continue
		}
		imports, err := importsOf(text)
		if err != nil {
			return nil, err
		}
		s.imports = append(s.imports, imports...)
		if files, err = p.withEmbedded(files, dir, text); err != nil {
			return nil, err
		}
	}
	s.digest = hex.EncodeToString(hash.Sum(nil))
	return s, nil
}

func importsOf(text []byte) (imports []string, err error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, spec := range file.Imports {
		if name, _ := strconv.Unquote(spec.Path.Value); strings.HasPrefix(name, module+"/") {
			imports = append(imports, name)
		}
	}
	return imports, nil
}

// withEmbedded adds to files those that a Go file's embed directives name.
func (p *Program) withEmbedded(files []string, dir string, text []byte) ([]string, error) {
	for line := range strings.Lines(string(text)) {
		patterns, ok := strings.CutPrefix(strings.TrimLeft(line, "\t "), "//go:embed ")
		if !ok {
			continue
		}
		for pattern := range strings.FieldsSeq(patterns) {
			matches, _ := fs.Glob(p.Source, path.Join(dir, pattern))
			if len(matches) == 0 {
				return nil, fs.ErrNotExist
			}
			for _, match := range matches {
				if !slices.Contains(files, match) {
					files = append(files, match)
				}
			}
		}
	}
	return files, nil
}
