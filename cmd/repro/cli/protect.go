package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"repro/datasets"
	"repro/experiments"
)

// checkOutputs refuses, before any work, a path that cannot take the result.
func (a *app) checkOutputs() error {
	for _, o := range a.outputs {
		if info, err := os.Stat(o.path); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder; name a file to write", o.path)
		}
		if o.path != "" && len(o.formats) > 1 && !slices.Contains(o.formats, o.chosenFormat()) {
			return fmt.Errorf("this command writes no %s files; change the extension of %s, or give --format (%s)",
				filepath.Ext(o.path), o.path, strings.Join(o.formats, ", "))
		}
	}
	return nil
}

// protect refuses to go on if an output would replace one of the files.
func (a *app) protect(inputs ...string) error {
	for _, o := range a.outputs {
		target, err := os.Stat(o.path)
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
				return overwriteError(o.path)
			}
		}
	}
	return nil
}

func overwriteError(path string) error {
	return fmt.Errorf("%s is an input of this command, and would be overwritten; name another file to write", path)
}

func (a *app) protectSamples(folder string, samples []string) error {
	paths := make([]string, len(samples))
	for i, sample := range samples {
		paths[i] = filepath.Join(folder, sample)
	}
	return a.protect(paths...)
}

// protectData is protect for the files of an experiment's datasets, wherever they might be found.
func (a *app) protectData(e *experiments.Experiment) error {
	for _, o := range a.outputs {
		if _, err := os.Stat(o.path); err != nil {
			continue
		}
		for _, d := range e.Datasets {
			for _, root := range []string{under(a.dataFolder(), d.Spec.Path), under(e.Source.Dir, d.Spec.Path)} {
				if slices.ContainsFunc(d.Spec.Files, func(pattern string) bool { return fits(root, pattern, o.path) }) {
					return overwriteError(o.path)
				}
				if err := a.protect(namedFiles(d.Spec, root, e.Source.Dir)...); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// namedFiles lists where the files that a dataset names one by one might be.
func namedFiles(spec datasets.Spec, root, experimentDir string) []string {
	paths := []string{root}
	names := slices.Concat([]string{spec.Manifest, spec.Index, spec.Labels},
		slices.Collect(maps.Values(spec.Fields)), slices.Collect(maps.Values(spec.Sigsets)))
	for _, name := range names {
		if name != "" {
			paths = append(paths, under(root, name), under(filepath.Dir(root), name), under(experimentDir, name))
		}
	}
	return paths
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

var patternField = regexp.MustCompile(`\{[^{}]*\}`)

// fits reports whether a path is one of those that a dataset's pattern names under its folder.
func fits(root, pattern, path string) bool {
	root, _ = filepath.Abs(root)
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	glob := filepath.FromSlash(patternField.ReplaceAllString(pattern, "*"))
	matches, _ := filepath.Match(strings.ToLower(glob), strings.ToLower(relative))
	return matches
}
