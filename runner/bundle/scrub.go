package bundle

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// scrubber rewrites the absolute paths in a text, so that they neither name the author's machine nor need it.
// A path in the project or the data folder becomes relative. Of any other, only the last name is left,
// which is then found in the reviewer's data folder or, for a program, on PATH.
type scrubber struct {
	project, data, home string
	// sources holds the paths of the files in the bundle, some of which may be outside the project's folder.
	sources []string
	paths   *regexp.Regexp
}

// newScrubber takes as known the paths that it could not otherwise tell the end of, such as those with spaces.
func newScrubber(project, data string, sources, known []string) *scrubber {
	s := &scrubber{project: project, data: data, sources: sources}
	s.home, _ = os.UserHomeDir()
	const letter = `[^\s/\\"'` + "`" + `,;:*{}()\[\]]`
	const step = `(?:[/\\]+` + letter + `+)`
	starts := []string{`/` + letter + `+` + step, `~` + step, `[A-Za-z]:\\+` + letter + `+`}
	for _, path := range slices.Concat(known, sources, []string{project, data, s.home}) {
		if len(path) > 1 {
			starts = append(starts, regexp.QuoteMeta(strings.ToValidUTF8(path, "\uFFFD"))+letter+`*`)
		}
	}
	slices.Sort(starts)
	s.paths = regexp.MustCompile(`(^|[\s"'` + "`" + `=,:(\[])((?:` + strings.Join(slices.Compact(starts), "|") + `)` + step + `*)`)
	s.paths.Longest()
	return s
}

func (s *scrubber) text(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	return s.paths.ReplaceAllStringFunc(text, func(match string) string {
		parts := s.paths.FindStringSubmatch(match)
		return parts[1] + s.portable(parts[2])
	})
}

func (s *scrubber) texts(texts []string) (scrubbed []string) {
	for _, text := range texts {
		scrubbed = append(scrubbed, s.text(text))
	}
	return scrubbed
}

func (s *scrubber) portable(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		path = filepath.Join(s.home, rest)
	}
	for _, start := range []string{s.data, s.project} {
		relative, err := filepath.Rel(start, path)
		if err == nil && (filepath.IsLocal(relative) || start == s.project && slices.Contains(s.sources, path)) {
			return filepath.ToSlash(relative)
		}
	}
	if name := filepath.Base(path); name != filepath.Base(s.home) {
		return name
	}
	return "." // the folder has the user's name
}

// isPersonal reports whether a path is in one of the author's own folders, unlike /dev/null or /usr/bin/env.
func (s *scrubber) isPersonal(path string) bool {
	return slices.ContainsFunc([]string{s.project, s.data, s.home}, func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return len(folder) > 1 && err == nil && filepath.IsLocal(relative)
	})
}

// scrubbed returns a copy of a value with all its strings scrubbed.
func scrubbed[T any](s *scrubber, value *T) (*T, error) {
	text, err := mapStrings(value, s.text)
	if err != nil {
		return nil, err
	}
	value = new(T)
	return value, json.Unmarshal(text, value)
}

// mapStrings returns the JSON of a value, with a change made to each of its strings.
func mapStrings(value any, change func(string) string) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	var walk func(node any) any
	walk = func(node any) any {
		switch node := node.(type) {
		case string:
			return change(node)
		case []any:
			for i, item := range node {
				node[i] = walk(item)
			}
		case map[string]any:
			for key, item := range node {
				node[key] = walk(item)
			}
		}
		return node
	}
	return json.Marshal(walk(tree))
}
