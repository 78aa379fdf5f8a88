package child

import (
	"slices"
	"strings"
)

const tailBytes = 4096

// Tail keeps the end of what is written to it, which is where a traceback has its cause.
type Tail struct {
	kept []byte
	cut  bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - tailBytes; extra > 0 {
		t.kept, t.cut = slices.Delete(t.kept, 0, extra), true
	}
	return len(p), nil
}

func (t *Tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "\uFFFD"))
	if t.cut {
		return "…" + text
	}
	return text
}
