// Package reads finds out which files an outside program depends on, as a compiler's dependency
// file does, and later whether they are still the same.
//
//  1. [Name] hashes what is known before the program runs: the files on its command line.
//  2. A [Tracker] watches it run. Python reports each file that it opens or looks for, and each environment
//     variable, through sitecustomize.py. Other programs and most compiled modules cannot be watched, and their [Set] says so.
//  3. [Project.Changed] compares a stored Set with the disk.
package reads

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repro/internal/child"
	"repro/internal/parallel"
)

// Set is all that some runs of a program depended on.
type Set struct {
	Entries []Entry
	// Unseen, unless empty, names something that the program ran which may have read other files.
	Unseen string
}

// Entry is one thing that a program looked at, and what it found.
type Entry struct {
	Kind Kind `json:"kind,omitempty"`
	// Path has forward slashes. Within a project it starts at the experiment file, so that the project can move.
	Path  string `json:"path"`
	State string `json:"state,omitempty"`
	// Own marks a file of the project, as opposed to a library's.
	Own bool `json:"own,omitempty"`
}

// Kind says what an entry's Path names, and what its State holds.
type Kind string

// The kinds of entry. The state of anything absent is empty.
const (
	// File has the SHA-256 of its content.
	File Kind = ""
	// Listing is a folder and a pattern, and has a hash of the names that match.
	Listing Kind = "listing"
	// Module is a folder and a name, and has the files there that Python could import by that name.
	Module Kind = "module"
	// Program is a name, and has the path that it leads to.
	Program Kind = "program"
	// Variable is an environment variable that lists folders, and has those.
	Variable Kind = "variable"
	// Setting is any other environment variable, or * for all, and has a hash of the value.
	Setting Kind = "setting"
)

// Unsettled is the state of something that changed while the program ran. It never matches the disk.
const Unsettled = "unsettled"

// Project is the folder that programs start in. It is safe for concurrent use.
type Project struct {
	dir    string
	hashes *hashCache
}

// OpenProject returns the project in dir. The hashes of unchanged files are kept in cacheDir.
func OpenProject(dir, cacheDir string) *Project {
	// A program sees its working folder without links. If the folder is absent, running it will say so.
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return &Project{dir, newHashCache(cacheDir)}
}

// Changed returns the path of the first entry that no longer holds, or "" if all do.
func (p *Project) Changed(entries []Entry) string {
	for i, state := range p.states(entries) {
		if state != entries[i].State {
			if entries[i].Kind == Setting && entries[i].Path == allSettings {
				return "the environment"
			}
			return entries[i].Path
		}
	}
	return ""
}

func (p *Project) states(entries []Entry) []string {
	defer p.hashes.save()
	folders := map[string][]string{}
	for _, e := range entries {
		if dir := filepath.Dir(p.locate(e.Path)); e.Kind == Listing || e.Kind == Module {
			if _, listed := folders[dir]; !listed {
				folders[dir] = namesIn(dir)
			}
		}
	}
	states := make([]string, len(entries))
	parallel.For(len(entries), func(i int) { states[i] = p.state(entries[i], folders) })
	return states
}

func (p *Project) state(e Entry, folders map[string][]string) string {
	path := p.locate(e.Path)
	switch e.Kind {
	case File:
		return p.hashes.of(path)
	case Listing:
		return hashNames(matching(filepath.Base(path), folders[filepath.Dir(path)]))
	case Module:
		return strings.Join(importable(path, folders[filepath.Dir(path)]), " ")
	case Program:
		found, _ := child.Find(p.dir, e.Path)
		return p.portable(found)
	case Variable:
		folders := filepath.SplitList(os.Getenv(e.Path))
		for i, folder := range folders {
			folders[i] = p.portable(folder)
		}
		return strings.Join(folders, "\n")
	case Setting:
		return settingState(e.Path)
	}
	return "of a kind that a later release added"
}

// namesIn lists a folder in order, less what tools write by themselves: hidden entries and Python's cache.
func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // What we cannot list, the program could not either.
	for _, entry := range entries {
		if !isClutter(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func isClutter(name string) bool { return strings.HasPrefix(name, ".") || name == "__pycache__" }

func matching(pattern string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, strings.TrimPrefix(pattern, "*")) })
}

// importable lists the files that Python would consider for a module, from the sorted names in its folder.
func importable(module string, names []string) (files []string) {
	base := filepath.Base(module)
	first, _ := slices.BinarySearch(names, base)
	for _, name := range names[first:] {
		suffix, ok := strings.CutPrefix(name, base)
		if !ok {
			break
		}
		if suffix == "" {
			if _, err := os.Stat(filepath.Join(module, "__init__.py")); err == nil {
				name += "/__init__.py"
			}
		}
		if suffix == "" || suffix[0] == '.' && slices.Contains([]string{".py", ".pyc", ".so", ".pyd"}, filepath.Ext(suffix)) {
			files = append(files, name)
		}
	}
	return files
}

func (p *Project) locate(path string) string { return locate(p.dir, filepath.FromSlash(path)) }

func locate(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// portable writes a path from the project's folder if the two would move together. They do if the path is
// inside, or is near by, as ../src/net.py is. A hidden folder outside, such as ~/.cache, stays where it is.
func (p *Project) portable(path string) string {
	relative, err := filepath.Rel(p.dir, path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	if !filepath.IsLocal(relative) {
		parts := strings.Split(relative, string(filepath.Separator))
		shared := p.dir
		for ; len(parts) > 0 && parts[0] == ".."; parts = parts[1:] {
			shared = filepath.Dir(shared)
		}
		if shared == filepath.Dir(shared) || len(parts) > 1 && isClutter(parts[0]) {
			return filepath.ToSlash(path)
		}
	}
	return filepath.ToSlash(relative)
}
