package strictyaml

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a fault at a place in a YAML file. Parts that are unknown are zero.
type Error struct {
	File string
	Line int
	// Path is the dotted path of keys.
	Path string
	Err  error
}

func (e *Error) Error() string {
	place := e.File
	switch {
	case e.Line > 0 && place == "":
		place = "line " + strconv.Itoa(e.Line)
	case e.Line > 0:
		place += ":" + strconv.Itoa(e.Line)
	}
	return join(": ", place, join(": ", e.Path, e.Err.Error()))
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error at a node's line.
func Errorf(node *Node, format string, args ...any) error {
	return &Error{Line: node.Line, Err: fmt.Errorf(format, args...)}
}

// At gives err the node's line, unless it has a place already. It returns nil for nil, as do [Under] and [InFile].
func At(node *Node, err error) error {
	if err == nil || errors.As(err, new(*Error)) {
		return err
	}
	return &Error{Line: node.Line, Err: err}
}

// Under puts a key before the path of err.
func Under(key string, err error) error {
	return amend(err, func(e *Error) { e.Path = join(".", key, e.Path) })
}

// InFile names the file of err.
func InFile(file string, err error) error {
	return amend(err, func(e *Error) { e.File = file })
}

func amend(err error, change func(*Error)) error {
	if err == nil {
		return nil
	}
	amended := Error{Err: err}
	if placed, ok := errors.AsType[*Error](err); ok {
		amended = *placed
	}
	change(&amended)
	return &amended
}

func join(separator, a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + separator + b
}

// nearestTo returns the candidate with the least edit distance from word, or "" if there are none.
func nearestTo(word string, candidates []string) string {
	nearest, least := "", 0
	for i, candidate := range candidates {
		if d := distance(word, candidate); i == 0 || d < least {
			nearest, least = candidate, d
		}
	}
	return nearest
}

func distance(a, b string) int {
	return levenshtein.ComputeDistance(Fold(a), Fold(b))
}

// mostListed limits the words that a message lists.
const mostListed = 30

// Unknown returns the error for a word that is none of the valid ones; what says what kind of word.
func Unknown(what, word string, valid []string) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q; there are none", what, word)
	}
	nearest := nearestTo(word, valid)
	if len(valid) == 1 || distance(word, nearest) <= 1+len(word)/4 {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, nearest)
	}
	if len(valid) > mostListed {
		valid = append(valid[:mostListed:mostListed], "…")
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q (valid: %s)", what, word, nearest, strings.Join(valid, ", "))
}

// Choose returns the valid word that equals the given one but for letter case and - against _.
func Choose(what, word string, valid []string) (string, error) {
	for _, candidate := range valid {
		if Fold(candidate) == Fold(word) {
			return candidate, nil
		}
	}
	return "", Unknown(what, word, valid)
}

// SameKey reports whether two spellings are of one key.
func SameKey(a, b string) bool { return Fold(a) == Fold(b) }

// Fold returns the one spelling of all words that differ only in letter case and - against _.
func Fold(word string) string {
	return strings.ReplaceAll(strings.ToLower(word), "-", "_")
}
