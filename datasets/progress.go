package datasets

import (
	"sync"
	"time"
)

// Extraction says how far the steps on pictures have come through a dataset's files.
type Extraction struct {
	// Done counts those of the Total samples that are finished, or were in the cache.
	Done, Total int
	// Left estimates the time to come. It is 0 until a sample has been finished.
	Left time.Duration
}

// meter reports an [Extraction]. It is silent while every clip is in the cache.
type meter struct {
	report func(Extraction)

	mutex sync.Mutex
	Extraction
	// began is when the first clip was missing from the cache, and before is what was done by then.
	began  time.Time
	before int
}

func (m *meter) expect(samples int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.Extraction, m.began = Extraction{Total: samples}, time.Time{}
}

func (m *meter) begin() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.began.IsZero() && m.report != nil {
		m.began, m.before = time.Now(), m.Done
		m.report(m.Extraction)
	}
}

func (m *meter) finish() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.Done++; !m.began.IsZero() {
		m.Left = time.Since(m.began) / time.Duration(m.Done-m.before) * time.Duration(m.Total-m.Done)
		m.report(m.Extraction)
	}
}
