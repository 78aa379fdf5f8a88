package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"repro/internal/reads"
)

// Reads is what the outside program of a trial depended on.
type Reads struct {
	// Files lists the project's own files that it read.
	Files []File `json:"files,omitempty"`
	// Others names the stored list of all else: libraries, the interpreter, and the places where it found nothing.
	// Records share these long lists, which only serve to decide whether a record can be reused.
	Others string `json:"others"`
	// Unseen, unless empty, names something that it ran which may have read further files.
	Unseen string `json:"unseen,omitempty"`
}

// File is a file of a project.
type File struct {
	// Path starts at the experiment file's folder, and has forward slashes.
	Path string `json:"path"`
	// SHA256 is "unsettled" if the file changed while the program ran.
	SHA256 string `json:"sha256"`
}

// IsCode reports whether the file is a module, which unlike data is never the program's own output.
func (f File) IsCode() bool { return path.Ext(f.Path) == ".py" }

const othersSuffix = ".reads.json"

// NewReads parts what a program read into what its record holds, and the list for [Store.PutOthers].
func NewReads(set reads.Set) (*Reads, []reads.Entry) {
	r := &Reads{Unseen: set.Unseen}
	var others []reads.Entry
	for _, e := range set.Entries {
		if e.Own {
			r.Files = append(r.Files, File{e.Path, e.State})
		} else {
			others = append(others, e)
		}
	}
	r.Others = digestOf(others)
	return r, others
}

func digestOf(others []reads.Entry) string {
	text, _ := json.Marshal(others) // They hold only text.
	return digest(text)
}

// Entries returns the project's own files.
func (r *Reads) Entries() []reads.Entry {
	entries := make([]reads.Entry, len(r.Files))
	for i, file := range r.Files {
		entries[i] = reads.Entry{Path: file.Path, State: file.SHA256, Own: true}
	}
	return entries
}

// PutOthers stores a list under the hash of its content.
func (s *Store) PutOthers(others []reads.Entry) error {
	return writeJSON(s.recordPath(digestOf(others), othersSuffix), others)
}

// Others reads the list that [Reads.Others] names.
func (s *Store) Others(name string) (others []reads.Entry, err error) {
	path := s.recordPath(name, othersSuffix)
	if err = readJSON(path, &others); err == nil && digestOf(others) != name {
		err = fmt.Errorf("%s is %w: it holds another list", path, ErrDamaged)
	}
	return others, err
}

// Versions holds the hash of each file that the records of one table read. A table must not mix two versions of a method.
type Versions map[string]string

// Add returns the files that differ from those seen so far, or that changed while they were in use.
// If no module does, it notes the new ones.
func (v Versions) Add(r *Reads) (differing []File) {
	if r == nil {
		return nil
	}
	fresh := map[string]string{}
	for _, file := range r.Files {
		if known, seen := v[file.Path]; file.SHA256 == reads.Unsettled || seen && known != file.SHA256 {
			differing = append(differing, file)
		} else {
			fresh[file.Path] = file.SHA256
		}
	}
	if !slices.ContainsFunc(differing, File.IsCode) {
		maps.Copy(v, fresh)
	}
	return differing
}
