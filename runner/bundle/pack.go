package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"repro/experiments"
	"repro/internal/parallel"
	"repro/runner"
	"repro/runner/record"
)

// largestSource is the size above which a file that a method read is taken for data.
const largestSource = 1 << 20

// New fills a bundle with a plan that has run, and of which every trial has a record.
func New(plan *runner.Plan) (*Bundle, error) {
	b, err := newBundle()
	if err != nil {
		return nil, err
	}
	if err := b.fill(plan); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Bundle) fill(plan *runner.Plan) error {
	source, run := plan.Experiment.Source, plan.Manifest
	records := plan.Options.Store.GetAll(slices.Collect(run.Keys))
	for _, cell := range run.Cells {
		if slices.ContainsFunc(cell.Keys, func(key string) bool { return records[key] == nil }) {
			return fmt.Errorf("no bundle from an incomplete run: %s on %s lacks a record", cell.Row, cell.Dataset)
		}
		if len(cell.Keys) > 0 && records[cell.Keys[0]].Reads != nil && records[cell.Keys[0]].Reads.Unseen != "" {
			b.Caveats = append(b.Caveats, fmt.Sprintf("what %s reads cannot be seen; a file of it that is not named above belongs in its `sources`", cell.Row))
		}
	}
	b.Caveats = slices.Compact(slices.Sorted(slices.Values(b.Caveats)))
	sources := sourcesOf(plan.Experiment, records)
	s, err := scrubberFor(plan, sources)
	if err != nil {
		return err
	}
	b.Index = Index{
		Format: formatName, Version: version, Name: s.text(run.Experiment), Run: run.ID,
		Experiment: path.Join(projectDir, headroom(source.Dir, sources), fileName(source)), Data: map[string]string{}, LeftOut: map[string]string{},
	}
	b.Set, b.Models, b.Datasets = s.texts(source.Set), s.texts(source.Models), s.texts(source.Datasets)
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), source.Text) // a path in UTF-16 would go unseen
	if err != nil {
		return err
	}
	if err := b.Add(b.Experiment, content([]byte(s.text(string(text))))); err != nil {
		return err
	}
	for _, file := range sources {
		if err := b.addSource(s, plan.Experiment, file); err != nil {
			return err
		}
	}
	return b.addRun(s, plan.Options.Store, run, records)
}

func content(text []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}

// fileName gives a shipped experiment, which has a name but no file, an extension.
func fileName(source experiments.Source) string {
	name := filepath.Base(source.File)
	if filepath.Ext(name) == "" {
		name += ".yaml"
	}
	return name
}

// sourcesOf lists the project's files that programs read, by absolute path.
func sourcesOf(e *experiments.Experiment, records map[string]*record.Record) []string {
	files := map[string]bool{}
	add := func(name string) {
		file := filepath.Join(e.Source.Dir, filepath.FromSlash(name))
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			files[file] = true
		}
	}
	for _, rec := range records {
		if rec.Reads != nil {
			for _, file := range rec.Reads.Files {
				add(file.Path)
			}
		}
	}
	for _, words := range runner.Programs(e) { // a dataset's step has no record of its own
		for _, word := range words {
			add(word)
		}
	}
	delete(files, filepath.Join(e.Source.Dir, filepath.Base(e.Source.File)))
	return slices.Sorted(maps.Keys(files))
}

// headroom returns nameless folders for the experiment to stand in, so that a source such as ../lib/net.py is in the bundle too.
func headroom(dir string, sources []string) string {
	depth := 0
	for _, file := range sources {
		relative, _ := filepath.Rel(dir, file)
		depth = max(depth, strings.Count(filepath.ToSlash(relative), "../"))
	}
	return strings.Repeat("_/", depth)
}

func scrubberFor(plan *runner.Plan, sources []string) (*scrubber, error) {
	data := plan.Experiment.Source.Dir
	if plan.Options.DataDir != "" {
		var err error
		if data, err = filepath.Abs(plan.Options.DataDir); err != nil {
			return nil, err
		}
	}
	var options []any
	for _, d := range plan.Manifest.Datasets {
		options = append(options, d.Spec)
	}
	for _, cell := range plan.Manifest.Cells {
		options = append(options, cell.Model)
	}
	var known []string
	_, err := mapStrings(options, func(value string) string {
		if filepath.IsAbs(value) || strings.HasPrefix(value, "~/") {
			known = append(known, value)
		}
		return value
	})
	return newScrubber(plan.Experiment.Source.Dir, data, sources, known), err
}

// addSource copies a method's file as it is, or notes its hash if it is data. Code is never rewritten.
func (b *Bundle) addSource(s *scrubber, e *experiments.Experiment, file string) error {
	relative, err := filepath.Rel(e.Source.Dir, file)
	if err != nil {
		return err
	}
	name := path.Join(path.Dir(b.Experiment), filepath.ToSlash(relative))
	if strings.Contains(name, filepath.ToSlash(s.home)+"/") {
		return fmt.Errorf("a method reads %s, whose path would name you in the bundle; move it into the project", file)
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	var text []byte
	if info.Size() <= largestSource {
		if text, err = os.ReadFile(file); err != nil {
			return err
		}
	}
	if text == nil || !utf8.Valid(text) || isData(e, relative) {
		b.Caveats = append(b.Caveats, relative+" is data, and is left out; the reviewer needs it in the data folder")
		b.LeftOut[name], err = checksumIn(os.DirFS(filepath.Dir(file)), filepath.Base(file))
		return err
	}
	for _, match := range s.paths.FindAllSubmatchIndex(text, -1) {
		if found := string(text[match[4]:match[5]]); s.isPersonal(found) {
			return fmt.Errorf("%s, line %d, has the path %s, which is on this machine alone; make it relative, or pass it in from the experiment file",
				relative, 1+bytes.Count(text[:match[4]], []byte("\n")), found)
		}
	}
	return b.create(name, 0o644|info.Mode()&0o111, content(text))
}

// isData reports whether a file is a table, or is in a dataset's folder.
func isData(e *experiments.Experiment, relative string) bool {
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(relative))) ||
		slices.ContainsFunc(e.Datasets, func(d experiments.Dataset) bool {
			return strings.HasPrefix(relative, filepath.Clean(d.Spec.Path)+string(filepath.Separator))
		})
}

// addRun copies a run into the bundle's store. Scrubbing may change a record's options, and so its key.
func (b *Bundle) addRun(s *scrubber, from *record.Store, run *record.Manifest, records map[string]*record.Record) (err error) {
	keys := slices.Sorted(maps.Keys(records))
	newKeys, problems := make([]string, len(keys)), make([]error, len(keys))
	parallel.For(len(keys), func(i int) { newKeys[i], problems[i] = b.addRecord(s, from, records[keys[i]]) })
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if run, err = scrubbed(s, run); err != nil {
		return err
	}
	run.Machine.Host, run.Origin, run.Command = "", record.Origin{}, b.command()
	for _, cell := range run.Cells {
		for split, key := range cell.Keys {
			i, _ := slices.BinarySearch(keys, key)
			cell.Keys[split] = newKeys[i]
		}
	}
	for i, d := range run.Datasets {
		if d.Missing == "" {
			b.Data[d.Label] = d.Hash
		} else {
			run.Datasets[i].Missing = "the author did not have this data"
		}
	}
	b.Manifest = run
	return b.Store.PutManifest(run)
}

func (b *Bundle) addRecord(s *scrubber, from *record.Store, rec *record.Record) (newKey string, err error) {
	sides := map[record.Side]any{}
	for _, side := range rec.Sides {
		var text json.RawMessage
		if from.Side(rec.Key(), side, &text) == nil { // users may delete side files
			sides[side] = text
		}
	}
	if rec, err = scrubbed(s, rec); err != nil {
		return "", err
	}
	return rec.Key(), b.Store.Put(rec, sides)
}

// command repeats the run in the folder of the bundle's experiment file.
func (b *Bundle) command() []string {
	words := []string{"repro", "run", path.Base(b.Experiment)}
	for i, values := range [][]string{b.Set, b.Models, b.Datasets} {
		for _, value := range values {
			words = append(words, []string{"--set", "--model", "--dataset"}[i], value)
		}
	}
	return words
}
