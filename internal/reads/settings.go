package reads

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// allSettings stands for the whole environment, of which a program that walks over it may have used any part.
const allSettings = "*"

// circumstance matches the variables that say where a program runs and not what it computes. They differ between
// terminals and between a cluster's jobs. What the two of Python and the PATH decide has entries of its own.
var circumstance = regexp.MustCompile(`^(_|PATH|PYTHONPATH|PYTHONHOME|HOME|HOSTNAME|USER|USERNAME|LOGNAME|PWD|OLDPWD|SHLVL|TMP|TEMP|TMPDIR|` +
	`TERM|COLORTERM|COLUMNS|LINES|DISPLAY|ENVIRONMENT|GPU_DEVICE_ORDINAL|\w+_VISIBLE_DEVICES|(SLURMD?|PBS|LSB|SSH|TMUX|XDG)(_\w+)?)$`)

func settingEntries(names []string) (entries []Entry) {
	for _, name := range names {
		if !circumstance.MatchString(name) {
			entries = append(entries, Entry{Kind: Setting, Path: name})
		}
	}
	return entries
}

// settingState is a hash, since a value may be a secret. It reads our own environment, which the program inherits.
func settingState(name string) string {
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		other, _, _ := strings.Cut(setting, "=")
		// Windows ignores case. Elsewhere that only errs towards running again.
		return name != allSettings && !strings.EqualFold(other, name) || circumstance.MatchString(other)
	})
	slices.Sort(settings)
	return hashNames(settings)
}
