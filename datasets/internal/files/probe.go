package files

import (
	"slices"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/internal/formats/array"
)

// This file lets package inspect look at files before any keys describe them.

// Names lists the files that the origin takes in.
func (s *Source) Names() ([]string, error) {
	l, err := s.lister()
	if err != nil {
		return nil, err
	}
	return l.names()
}

// Skeleton returns the ASF file that serves an AMC file, and no file for any other.
func (s *Source) Skeleton(name string) (File, error) {
	l, err := s.lister()
	if err != nil || filetype.Extension(name) != ".amc" {
		return File{}, err
	}
	if name = l.skeletonOf(name); name == "" {
		return File{}, nil
	}
	return s.Read(name)
}

// Fits reports whether some of the origin's names fit one of the patterns.
func (o Origin) Fits(names []string, patterns []*pattern.Pattern) bool {
	return len(matchUnderAnyRoot(names, slices.Concat(patterns, o.withoutOwnName(patterns)))) > 0
}

// ManifestRows counts the files that a manifest lists. It fails for any other content.
func ManifestRows(content []byte) (int, error) {
	listed, err := readManifest(content)
	return len(listed.rows), err
}

// IsIndex reports whether the content of a MAT file is what the key index takes.
func IsIndex(root array.Value) bool {
	_, _, ok := findIndex(root)
	return ok
}
