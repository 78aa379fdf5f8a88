package command

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fileHash is a file that the program depends on, named as from the experiment's folder.
type fileHash struct {
	name, sum string
}

// Resolve implements [models.Sourced]. The digest covers each item of Run that is a file, a script's
// neighbours, and all of Sources. It leaves out dir, so that moving an experiment keeps its records.
func (c *Command) Resolve(dir string) (string, error) {
	c.dir, c.hashes = dir, nil
	var names []string
	for i, arg := range c.Run {
		info, err := os.Stat(c.locate(arg))
		switch isFile := err == nil && info.Mode().IsRegular(); {
		case i == 0 && isBareName(arg): // a program on the PATH
		case isFile && isScript(arg):
			names = append(names, c.scriptsBeside(arg)...)
		case isFile:
			names = append(names, arg)
		case i == 1 && isScript(arg) && arg[0] != '-':
			return "", fmt.Errorf("run: %w", err)
		}
	}
	for _, source := range c.Sources {
		found, err := c.filesUnder(source, nil)
		if err != nil {
			return "", fmt.Errorf("sources: %w", err)
		}
		names = append(names, found...)
	}
	digest := sha256.New()
	for _, name := range names {
		sum, err := hashFile(c.locate(name))
		if err != nil {
			return "", err
		}
		c.hashes = append(c.hashes, fileHash{name, sum})
		fmt.Fprintf(digest, "%q %s\n", filepath.ToSlash(name), sum)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}

func isScript(name string) bool {
	return slices.Contains([]string{".py", ".m", ".r", ".jl", ".sh"}, strings.ToLower(filepath.Ext(name)))
}

// scriptsBeside lists a script and those of its language in its folder, since it may import any of them.
func (c *Command) scriptsBeside(script string) []string {
	names := []string{script}
	entries, _ := os.ReadDir(c.locate(filepath.Dir(script))) // a folder that cannot be listed offers no imports
	for _, entry := range entries {
		name := entry.Name()
		if name != filepath.Base(script) && filepath.Ext(name) == filepath.Ext(script) && name[0] != '.' && !entry.IsDir() {
			names = append(names, filepath.Join(filepath.Dir(script), name))
		}
	}
	return names
}

// checkUnchanged keeps the result of an edited script from being stored under the old one's key.
func (c *Command) checkUnchanged() error {
	for _, file := range c.hashes {
		if sum, err := hashFile(c.locate(file.name)); err != nil || sum != file.sum {
			return fmt.Errorf("%s changed while the experiment ran; run it again, and name files that the program writes in params, not in run or sources", file.name)
		}
	}
	return nil
}

func (c *Command) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.dir, name)
}

// filesUnder lists a file, or a folder's files in order. It follows links, but not back to a
// folder above, and skips what tools write by themselves: hidden entries and Python's cache.
func (c *Command) filesUnder(name string, above []os.FileInfo) ([]string, error) {
	info, err := os.Stat(c.locate(name))
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return []string{name}, nil
	case !info.IsDir() || slices.ContainsFunc(above, func(folder os.FileInfo) bool { return os.SameFile(folder, info) }):
		return nil, nil
	}
	entries, err := os.ReadDir(c.locate(name))
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__" {
			continue
		}
		found, err := c.filesUnder(filepath.Join(name, entry.Name()), append(above, info))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
