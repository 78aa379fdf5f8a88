package reads

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func put(dir, name, content string) {
	path := filepath.Join(dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o700))
}

func TestDigestFollowsTheSourcesAndNothingElse(t *testing.T) {
	digest := func(edited string) string {
		dir := t.TempDir()
		for _, name := range []string{"launch", "method.py", "lib/deep/helper.py"} {
			put(dir, name, "first")
		}
		put(dir, edited, "second")
		return must(Name(dir, []string{"./launch", "-u", "method.py", "lib"}, []string{"lib"})).Digest()
	}
	original := digest("notes.txt")
	for edited, matters := range map[string]bool{
		"launch": true, "method.py": true, "lib/deep/helper.py": true, "lib/new.py": true,
		"plot.py": false, "lib/__pycache__/helper.pyc": false, "lib/.helper.py.swp": false,
	} {
		if changed := digest(edited) != original; changed != matters {
			t.Errorf("writing %s changed the digest: %t", edited, changed)
		}
	}
}

func TestMissingSource(t *testing.T) {
	if _, err := Name(t.TempDir(), []string{"python3"}, []string{"lib"}); err == nil || !strings.HasPrefix(err.Error(), "sources: ") {
		t.Errorf("a missing source gave %v", err)
	}
	if _, err := Name(t.TempDir(), []string{"python3", "methd.py"}, nil); err == nil || !strings.Contains(err.Error(), "methd.py") {
		t.Errorf("a missing script gave %v", err)
	}
}

func TestALinkBackToAFolderEnds(t *testing.T) {
	dir := t.TempDir()
	put(dir, "lib/helper.py", "first")
	if err := os.Symlink(filepath.Join(dir, "lib"), filepath.Join(dir, "lib", "again")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	if files := must(Name(dir, []string{"python3"}, []string{"lib"})).files; len(files) != 1 {
		t.Errorf("the sources are %v", files)
	}
}
