package reads

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Named is a command line, with the files that the user has named for it and their hashes.
type Named struct {
	// Dir is the folder that the program starts in, and that relative paths start at.
	Dir string
	Run []string

	files []Entry
}

// Name hashes each item of run that is a file, and all that is in sources. It runs nothing.
// An installed program, which is one on the PATH or given by an absolute path, is left out.
func Name(dir string, run, sources []string) (Named, error) {
	n := Named{Dir: dir, Run: run}
	var names []string
	for i, arg := range run {
		info, err := os.Stat(locate(dir, arg))
		switch {
		case i == 0 && (filepath.Base(arg) == arg || filepath.IsAbs(arg)):
		case err == nil && info.Mode().IsRegular():
			names = append(names, arg)
		case err != nil && i == 1 && isScript(arg):
			return n, fmt.Errorf("run: %w", err)
		}
	}
	for _, source := range sources {
		found, err := n.filesUnder(source, nil)
		if err != nil {
			return n, fmt.Errorf("sources: %w", err)
		}
		names = append(names, found...)
	}
	for _, name := range names {
		sum, err := hashFile(locate(dir, name))
		if err != nil {
			return n, err
		}
		n.files = append(n.files, Entry{Path: filepath.ToSlash(name), State: sum})
	}
	return n, nil
}

// isScript only serves to report a misspelt script before any training.
func isScript(arg string) bool {
	return !strings.HasPrefix(arg, "-") && slices.Contains([]string{".py", ".m", ".r", ".jl", ".sh"}, strings.ToLower(filepath.Ext(arg)))
}

// Digest hashes the files' names and content. It leaves out Dir, so that a project can move.
func (n Named) Digest() string {
	digest := sha256.New()
	for _, file := range n.files {
		fmt.Fprintf(digest, "%q %s\n", file.Path, file.State)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// CheckUnchanged keeps the result of an edited script from being stored under the old one's digest.
func (n Named) CheckUnchanged() error {
	for _, file := range n.files {
		if sum, _ := hashFile(locate(n.Dir, file.Path)); sum != file.State {
			return fmt.Errorf("%s changed while the experiment ran; run it again, and name files that the program writes in params, not in run or sources", file.Path)
		}
	}
	return nil
}

// filesUnder lists a file, or a folder's files in order. It follows links, but not back to a folder above.
func (n Named) filesUnder(name string, above []os.FileInfo) ([]string, error) {
	info, err := os.Stat(locate(n.Dir, name))
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return []string{name}, nil
	case !info.IsDir() || slices.ContainsFunc(above, func(folder os.FileInfo) bool { return os.SameFile(folder, info) }):
		return nil, nil
	}
	entries, err := os.ReadDir(locate(n.Dir, name))
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if isClutter(entry.Name()) {
			continue
		}
		found, err := n.filesUnder(filepath.Join(name, entry.Name()), append(above, info))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}
