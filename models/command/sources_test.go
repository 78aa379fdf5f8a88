package command

import (
	"os"
	"path/filepath"
	"testing"
)

func put(dir, name, content string) {
	path := filepath.Join(dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
}

func TestDigestFollowsTheSourcesAndNothingElse(t *testing.T) {
	digest := func(edited string) string {
		dir := t.TempDir()
		for _, name := range []string{"launch", "method.py", "lib/deep/helper.py"} {
			put(dir, name, "first")
		}
		put(dir, edited, "second")
		c := New("./launch", "-u", "method.py", "lib")
		c.Sources = []string{"lib"}
		return must(c.Resolve(dir))
	}
	original := digest("notes.txt")
	for edited, matters := range map[string]bool{
		"launch": true, "method.py": true, "lib/deep/helper.py": true, "lib/new.py": true, "imported.py": true,
		"other.txt": false, "lib/__pycache__/helper.pyc": false, "lib/.helper.py.swp": false,
	} {
		if changed := digest(edited) != original; changed != matters {
			t.Errorf("writing %s changed the digest: %t", edited, changed)
		}
	}
}

func TestMissingSource(t *testing.T) {
	c := New("python3")
	c.Sources = []string{"lib"}
	_, err := c.Resolve(t.TempDir())
	wantError(t, err, "sources: ")
	_, err = New("python3", "methd.py").Resolve(t.TempDir())
	wantError(t, err, "methd.py")
}

func TestALinkBackToAFolderEnds(t *testing.T) {
	dir := t.TempDir()
	put(dir, "lib/helper.py", "first")
	if err := os.Symlink(filepath.Join(dir, "lib"), filepath.Join(dir, "lib", "again")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	c := New("python3")
	c.Sources = []string{"lib"}
	if must(c.Resolve(dir)); len(c.hashes) != 1 {
		t.Errorf("the sources are %v", c.hashes)
	}
}

func TestAnEditDuringTheRunFailsTheTrial(t *testing.T) {
	dir := t.TempDir()
	put(dir, "method.py", "first")
	c := program("edit", "method.py")
	must(c.Resolve(dir))
	wantError(t, predict(t.Context(), c, nil), "method.py changed while the experiment ran")
}
