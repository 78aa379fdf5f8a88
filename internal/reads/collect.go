package reads

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// journal is the log of sitecustomize.py, with absolute paths.
type journal struct {
	pythons, libraries []string
	// private holds the names of the program's own folder.
	private []string
	files   map[string]sight
	// sought holds the files that the program's own code looked for, as opposed to a library's.
	sought map[string]bool
	// settings names the environment variables that it read.
	settings []string
	// searches holds the listings and modules.
	searches map[subject]bool
	// written holds the files and folders that the program made, and writtenIn the folders around them.
	written, writtenIn map[string]bool
	unseen             string
}

// sight is how a program found a file.
type sight struct {
	// stamp is the time and size, or absent.
	stamp string
	// opened is false if the program only asked whether the file exists.
	opened bool
}

const absent = "absent"

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return absent
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

func readJournal(w *watched) *journal {
	j := &journal{files: map[string]sight{}, sought: map[string]bool{}, searches: map[subject]bool{}, written: map[string]bool{}, writtenIn: map[string]bool{}}
	resolved, _ := filepath.EvalSymlinks(w.folder)
	j.private = []string{w.folder, cmp.Or(resolved, w.folder)}
	log, _ := os.ReadFile(filepath.Join(w.hookDir(), "log")) // There is none if no Python ran.
	for fields := strings.Split(string(log), "\x00"); len(fields) > 3; fields = fields[3:] {
		switch kind, path, stamp := fields[0], fields[1], fields[2]; kind {
		case "python":
			j.pythons = append(j.pythons, path)
		case "library":
			j.libraries = append(j.libraries, path)
		case "read", "probe", "glance":
			j.see(path, sight{stamp, kind == "read"})
			j.sought[path] = j.sought[path] || kind == "probe"
		case "setting":
			j.settings = append(j.settings, path)
		case "list":
			j.searches[subject{Listing, path}] = true
		case "module":
			j.searches[subject{Module, path}] = true
		case "write":
			j.written[path], j.writtenIn[filepath.Dir(path)] = true, j.writtenIn[filepath.Dir(path)] || !isClutter(filepath.Base(path))
		case "unseen":
			j.unseen = cmp.Or(j.unseen, filepath.Base(path))
		}
	}
	if _, err := os.Stat(w.intact()); err != nil || len(j.pythons) == 0 || !startsPython(w.program, j.pythons[0]) {
		if j.unseen = filepath.Base(w.program); shebang(w.program) != nil {
			j.unseen = "the script " + j.unseen // which may be called python3, as pyenv's is
		}
	}
	return j
}

// see keeps the first content that was opened, or else the latest look.
func (j *journal) see(path string, now sight) {
	before, seen := j.files[path]
	if j.isOutput(path) || before.opened && before.stamp != absent {
		return
	}
	if seen && before.stamp == absent && now.stamp != absent && !within(path, j.private) {
		j.unseen = cmp.Or(j.unseen, "whatever made "+filepath.Base(path))
	}
	j.files[path] = now
}

// isOutput reports whether the program made a file, or a folder above it.
func (j *journal) isOutput(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if j.written[path] {
			return true
		}
	}
	return false
}

// startsPython reports whether nothing runs between a program's start and Python's, as a shell script would.
func startsPython(program, python string) bool {
	a, errA := os.Stat(program)
	b, errB := os.Stat(python)
	return errA == nil && errB == nil && os.SameFile(a, b) ||
		slices.ContainsFunc(shebang(program), func(word string) bool { return strings.HasPrefix(filepath.Base(word), "python") })
}

// shebang returns the words that follow #! at the start of a script, or nil for any other file.
func shebang(program string) []string {
	file, err := os.Open(program)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n')
	if interpreter, isScript := strings.CutPrefix(line, "#!"); isScript {
		return strings.Fields(interpreter)
	}
	return nil
}

func within(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, ok := strings.CutPrefix(path, folder)
		return ok && (rest == "" || os.IsPathSeparator(rest[0]))
	})
}

// system holds what describes the machine. It differs between the nodes of a cluster, and from moment to moment.
var system = []string{"/dev", "/etc", "/proc", "/run", "/sys"}

// collect turns the log of a run into entries, with the state that each had when the program saw it.
func (p *Project) collect(w *watched) Set {
	j := readJournal(w)
	entries := slices.Concat(p.launchEntries(w, j), p.fileEntries(j), p.searchEntries(j), settingEntries(j.settings))
	// The states come first and the checks after, so that no change can slip between them.
	for i, state := range p.states(entries) {
		e := &entries[i]
		if e.State = state; !p.heldStill(*e, j, w.started) {
			e.State = Unsettled
		}
		e.Own = e.Own && e.State != ""
	}
	for _, file := range w.named.files {
		path := p.locate(file.Path)
		entries = append(entries, Entry{Path: p.portable(path), State: file.State, Own: p.owns(path, j)})
	}
	return Set{entries, j.unseen}
}

func (p *Project) owns(path string, j *journal) bool {
	return !within(path, j.libraries) && !slices.Contains(j.pythons, path) && !filepath.IsAbs(p.portable(path))
}

// entry leaves an installed library's path absolute unless it is inside the project, as a .venv may be.
func (p *Project) entry(kind Kind, path string, j *journal) Entry {
	own := p.owns(path, j)
	if own || within(path, []string{p.dir}) {
		return Entry{Kind: kind, Path: p.portable(path), Own: own && kind == File}
	}
	return Entry{Kind: kind, Path: filepath.ToSlash(path)}
}

// launchEntries lists what decides which program starts, and which Python.
func (p *Project) launchEntries(w *watched, j *journal) []Entry {
	var entries []Entry
	if name := w.named.Run[0]; filepath.Base(name) == name || filepath.IsAbs(name) {
		entries = append(entries, Entry{Path: filepath.ToSlash(w.program)})
		if within(w.program, []string{p.dir}) {
			entries[0] = p.entry(File, w.program, j)
		}
		if !filepath.IsAbs(name) {
			entries = append(entries, Entry{Kind: Program, Path: name})
		}
	}
	for _, python := range j.pythons {
		entries = append(entries, Entry{Kind: Variable, Path: "PYTHONPATH"}, Entry{Kind: Variable, Path: "PYTHONHOME"})
		// A script may have found it on the PATH.
		if byName := (Entry{Kind: Program, Path: filepath.Base(python)}); python != w.program && p.state(byName, nil) == p.portable(python) {
			entries = append(entries, byName)
		}
	}
	return entries
}

func (p *Project) ignores(path string, j *journal) bool {
	return within(path, j.private) || within(path, system) && !p.owns(path, j)
}

func (p *Project) fileEntries(j *journal) (entries []Entry) {
	for path, seen := range j.files {
		info, err := os.Stat(path)
		rewritten := stampOf(path) != seen.stamp
		switch {
		case p.ignores(path, j) || err == nil && info.IsDir():
		// Libraries look all over the machine for hardware and tools. What they find, they may open unseen, as torch.jit.load does.
		case !seen.opened && !p.owns(path, j) && !j.sought[path] && (err != nil || !info.Mode().IsRegular()):
		case j.isOutput(path) && (!seen.opened || seen.stamp == absent):
		case !seen.opened && seen.stamp != absent && rewritten: // Compiled code wrote it, as torch.save does.
		case j.isOutput(path) && rewritten, err == nil && !info.Mode().IsRegular():
			j.unseen = cmp.Or(j.unseen, "whatever writes "+filepath.Base(path))
		default:
			entries = append(entries, p.entry(File, path, j))
		}
	}
	return entries
}

func (p *Project) searchEntries(j *journal) (entries []Entry) {
	for search := range j.searches {
		dir := filepath.Dir(search.path)
		switch {
		case p.ignores(dir, j) || j.isOutput(dir):
		case search.kind == Module && j.isOutput(search.path+".py"):
		case search.kind == Listing && filepath.Base(search.path) == "*" && within(dir, j.libraries): // Any installation changes these.
		case search.kind == Listing && j.writtenIn[dir]:
			j.unseen = cmp.Or(j.unseen, "whatever writes in "+filepath.Base(dir))
		default:
			entries = append(entries, p.entry(search.kind, search.path, j))
		}
	}
	return entries
}

// heldStill reports whether an entry's present state is also the one that the program saw.
func (p *Project) heldStill(e Entry, j *journal, started time.Time) bool {
	path := p.locate(e.Path)
	isNew := func(name string) bool {
		file := filepath.Join(filepath.Dir(path), name)
		info, err := os.Stat(file)
		return err == nil && info.Mode().IsRegular() && changeTime(info).After(started) && !j.files[file].opened
	}
	switch e.Kind {
	case File:
		seen, ok := j.files[path]
		return !ok || seen.stamp == stampOf(path)
	case Module:
		return !slices.ContainsFunc(strings.Fields(e.State), isNew)
	case Listing:
		return !slices.ContainsFunc(matching(filepath.Base(path), namesIn(filepath.Dir(path))), isNew)
	}
	return true
}
