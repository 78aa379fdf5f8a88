package record

import (
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Origin is the file that a run came from. It keeps apart projects that share a store and an experiment's name.
// It is zero for a shipped experiment, and in version 1: such a run belongs to whoever asks for its name.
type Origin struct {
	// File is the path from the store, with slashes, so that a project may move together with its store.
	File string `json:"file"`
	// Text hashes the file's content.
	Text string `json:"text"`
}

// Project returns the folder that stands for the file's project.
func (o Origin) Project() string {
	folder, _ := path.Split(o.File)
	return path.Clean("./" + folder)
}

// OriginOf describes an experiment file, given by its folder, name and content. The store's folder must exist.
func (s *Store) OriginOf(dir, name string, text []byte) Origin {
	file := filepath.Join(realPath(dir), filepath.Base(name))
	if relative, err := filepath.Rel(realPath(s.dir), file); err == nil {
		file = relative
	}
	return Origin{filepath.ToSlash(file), digest(text)}
}

func realPath(dir string) string {
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// From returns those of some runs that belong to the project of an experiment file. A project that was moved
// away from its store, or whose store was copied from elsewhere, is known by a file that is gone and had the same content.
func (s *Store) From(origin Origin, runs []*Manifest) []*Manifest {
	projects, texts := map[string]bool{origin.Project(): true}, map[string]bool{origin.Text: true}
	for _, run := range slices.Backward(runs) {
		if from := run.Origin; from.File != "" && (projects[from.Project()] || texts[from.Text] && s.isGone(from)) {
			projects[from.Project()], texts[from.Text] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run *Manifest) bool {
		return run.Origin.File != "" && !projects[run.Origin.Project()]
	})
}

func (s *Store) isGone(origin Origin) bool {
	file := filepath.FromSlash(origin.File)
	if !filepath.IsAbs(file) {
		file = filepath.Join(realPath(s.dir), file)
	}
	_, err := os.Stat(file)
	return err != nil
}
