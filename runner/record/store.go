package record

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"repro/internal/atomicfile"
	"repro/internal/parallel"
)

// ErrDamaged is returned, wrapped, for a file that is cut short or altered.
var ErrDamaged = errors.New("damaged")

// Store is a folder of records and manifests. Files are written whole and named by
// content, so any number of programs may share a store, and stores merge by copying.
type Store struct {
	dir string
}

// Open returns the store in a folder, which is made when something is first written.
func Open(dir string) *Store {
	return &Store{dir}
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// CacheDir returns the folder for prepared data, which is always safe to delete.
func (s *Store) CacheDir() string { return filepath.Join(s.dir, "cache") }

// JobDir returns the folder for what a run hands to a cluster. It is two levels below the store.
func (s *Store) JobDir(runID string) string {
	return filepath.Join(s.dir, "jobs", filepath.Base(runID))
}

const digestLength = 32

// Key names the record of a trial that ran some code, as TRIAL-CODE.
func Key(trial Trial, code string) string {
	// Marshal compacts the raw parts, and cannot fail on a trial that came from Marshal or Unmarshal.
	text, _ := json.Marshal(trial)
	return digest(text) + "-" + code
}

// Key returns the key that the record is stored under.
func (r *Record) Key() string {
	if r.Run != "" {
		return KeyInRun(Key(r.Trial, r.CodeID()), r.Run)
	}
	return Key(r.Trial, r.CodeID())
}

// CodeID identifies the code that made the record, in any format version.
func (r *Record) CodeID() string { return cmp.Or(r.Code, r.Build.ID) }

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])[:digestLength]
}

func (s *Store) recordPath(key, suffix string) string {
	// Keys also come from manifests, which may have been copied from anywhere.
	key = filepath.Base(key)
	return filepath.Join(s.dir, "records", key[:min(2, len(key))], key+suffix)
}

// sealed is the content of a record file: the checksum finds damage that leaves the JSON valid.
type sealed struct {
	Checksum string          `json:"checksum"`
	Record   json.RawMessage `json:"record"`
}

// Put stores a record after its side files, so that a record is never seen without them.
func (s *Store) Put(rec *Record, sides map[Side]any) error {
	key := rec.Key()
	rec.Version, rec.Sides = Version, slices.Sorted(maps.Keys(sides))
	for side, content := range sides {
		if err := writeJSON(s.recordPath(key, "."+string(side)+".json"), content); err != nil {
			return err
		}
	}
	text, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	return writeJSON(s.recordPath(key, ".json"), sealed{digest(text), text})
}

// Get reads a record. The error is [io/fs.ErrNotExist] if there is none, or [ErrDamaged].
func (s *Store) Get(key string) (*Record, error) {
	path := s.recordPath(key, ".json")
	var file sealed
	if err := readJSON(path, &file); err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	if json.Compact(&compact, file.Record) != nil || digest(compact.Bytes()) != file.Checksum {
		return nil, fmt.Errorf("%s is %w: its checksum does not match", path, ErrDamaged)
	}
	rec := new(Record)
	if err := json.Unmarshal(file.Record, rec); err != nil {
		return nil, fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	}
	if err := checkVersion(path, rec.Version); err != nil {
		return nil, err
	}
	if rec.Key() != key {
		return nil, fmt.Errorf("%s is %w: it holds another trial", path, ErrDamaged)
	}
	return rec, nil
}

// GetAll reads many records in parallel, and leaves out those that [Store.Get] cannot read.
func (s *Store) GetAll(keys []string) map[string]*Record {
	read := make([]*Record, len(keys))
	parallel.For(len(keys), func(i int) { read[i], _ = s.Get(keys[i]) })
	records := make(map[string]*Record, len(keys))
	for i, rec := range read {
		if rec != nil {
			records[keys[i]] = rec
		}
	}
	return records
}

// Builds holds the keys of a store's records, by the part that names the trial.
type Builds map[string][]string

// Builds lists the records that the store has now.
func (s *Store) Builds() Builds {
	builds := Builds{}
	paths, _ := fs.Glob(os.DirFS(s.dir), "records/*/*.json") // only a bad pattern is an error
	for _, path := range paths {
		if key, suffix := splitName(filepath.Base(path)); suffix == "json" {
			builds[trialOf(key)] = append(builds[trialOf(key)], key)
		}
	}
	return builds
}

// Of returns the keys under which any build has stored the same trial as key.
func (b Builds) Of(key string) []string { return b[trialOf(key)] }

func trialOf(key string) string { return key[:min(digestLength, len(key))] }

// Side reads a record's side file into a pointer to the type that the side names.
func (s *Store) Side(key string, side Side, into any) error {
	return readJSON(s.recordPath(key, "."+string(side)+".json"), into)
}

// CheckpointPath returns where the state of an unfinished trial is kept, for any run to go on from.
func (s *Store) CheckpointPath(key string) string {
	return s.recordPath(BareKey(key), ".checkpoint")
}

// LogPath returns where the output of a trial's program is kept.
func (s *Store) LogPath(key string) string {
	return s.recordPath(key, ".log")
}

// ModelPath returns where a trial's trained model is kept, if it was asked for.
func (s *Store) ModelPath(key string) string {
	return s.recordPath(key, ".model.zip")
}

func checkVersion(path string, version int) error {
	switch {
	case version > Version:
		return fmt.Errorf("%s has format version %d, and this build reads up to %d: upgrade repro", path, version, Version)
	case version < 1:
		return fmt.Errorf("%s is %w: it has no version", path, ErrDamaged)
	}
	return nil
}

func writeJSON(path string, content any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	}
	return nil
}
