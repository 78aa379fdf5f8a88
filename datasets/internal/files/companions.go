package files

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/internal/tree"
)

// upward calls visit with a file's folder and each above it, until it returns true.
// On disk it also climbs a little above the root, which may be just one class's folder.
func upward(name string, visit func(dir string) bool) {
	for dir := path.Dir(name); !visit(dir) && dir != "/" && !strings.HasPrefix(dir, "../.."); {
		dir = path.Join(dir, "..")
	}
}

// skeletonOf returns the nearest ASF file whose name is the longest prefix of an AMC file's.
func (l *lister) skeletonOf(motion string) (best string) {
	if l.skeletons == nil {
		l.skeletons = map[string][]string{}
	}
	upward(motion, func(dir string) bool {
		if _, listed := l.skeletons[dir]; !listed {
			l.skeletons[dir] = slices.DeleteFunc(l.files.Dir(dir), func(name string) bool { return filetype.Extension(name) != ".asf" })
		}
		for _, name := range l.skeletons[dir] {
			if strings.HasPrefix(strings.ToLower(path.Base(motion)), strings.ToLower(filetype.Stem(name))) && len(name) > len(best) {
				best = name
			}
		}
		return best != ""
	})
	return best
}

// findCompanions locates the truth file and any files of labels: near the unit, or else anywhere.
func (l *lister) findCompanions(u *Unit) error {
	for source := range l.keys.Companions() {
		template, _ := pattern.Parse(source.From)
		name, err := template.Fill(u.Fields)
		if err != nil {
			return fmt.Errorf("%s: %w, which %s lacks", source.Key, err, u.Name)
		}
		var found []string
		upward(u.Parts[0].Files[0], func(dir string) bool {
			if near := path.Join(dir, name); !strings.HasPrefix(dir, "..") && l.files.Has(near) {
				found = []string{near}
			}
			return found != nil
		})
		if found == nil && l.origin.file == "" {
			if found, err = endingIn(l.files, name); err != nil {
				return err
			}
		}
		if len(found) != 1 {
			return fmt.Errorf("%s: %s needs one file named %s, but %s has %d", source.Key, u.Name, name, l.origin.Show("."), len(found))
		}
		if u.Companions == nil {
			u.Companions = map[string]string{}
		}
		u.Companions[source.Field] = found[0]
	}
	return nil
}

// endingIn returns the files whose last path elements are the given ones, in any letter case.
func endingIn(files tree.Tree, tail string) ([]string, error) {
	names, err := files.Names()
	var found []string
	for _, name := range names {
		if start := len(name) - len(tail); start >= 0 && strings.EqualFold(name[start:], tail) && (start == 0 || name[start-1] == '/') {
			found = append(found, name)
		}
	}
	return found, err
}
