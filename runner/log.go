package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// trialLog is the file beside a record that takes a program's output. It is made by the first write.
type trialLog struct {
	path string

	mu   sync.Mutex
	file *os.File
}

func (l *trialLog) Write(text []byte) (n int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		if err := os.MkdirAll(filepath.Dir(l.path), 0o777); err != nil {
			return 0, err
		}
		if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
			return 0, err
		}
	}
	return l.file.Write(text)
}

// close returns the trial's error, with the log's path if there is a log.
func (l *trialLog) close(failure error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return failure
	}
	if l.file.Close(); failure == nil {
		return nil
	}
	return fmt.Errorf("%w\nthe whole log is %s", failure, l.path)
}
