package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long an idle worker polls before it sleeps. Waking a thread takes about as long.
const spinTime = 100 * time.Microsecond

// loop is one call of run.
type loop struct {
	task      Task
	stretches []stretch
	panicked  atomic.Pointer[any]

	slots, taken int // guarded by crew.mu
	helping      atomic.Int32
	helped       sync.WaitGroup // mirrors helping, which can be polled but not waited for
}

// stretch is a range of iterations that one slot starts on. It is padded so that slots do not contend for a cache line.
type stretch struct {
	next atomic.Int64
	end  int64
	_    [112]byte
}

// order says how a loop's iterations are handed out.
type order int

const (
	ascending order = iota
	inStretches
)

var loops Scratch[loop]

// crew is the process's helpers and the loops that they may join.
var crew struct {
	mu      sync.Mutex
	open    []*loop
	anyOpen atomic.Bool // len(open) > 0, for polling without the lock
	awake   int
	asleep  []chan struct{}
}

func run(n int, task Task, o order) {
	workers := 1
	if n > 1 {
		workers = Workers()
	}
	if workers == 1 {
		for i := range n {
			task.Do(i)
		}
		return
	}
	l := loops.Get()
	slots, stretches := min(n, workers), 1
	if o == inStretches {
		stretches = slots
	}
	*l = loop{task: task, stretches: slices.Grow(l.stretches[:0], workers)[:stretches], slots: slots, taken: 1}
	for i := range l.stretches {
		l.stretches[i].next.Store(int64(i * n / stretches))
		l.stretches[i].end = int64((i + 1) * n / stretches)
	}
	l.open(workers - 1)
	l.work(0)
	l.close()
	poll(func() bool { return l.helping.Load() == 0 })
	l.helped.Wait()
	panicked := l.panicked.Load()
	l.task = nil
	loops.Put(l)
	if panicked != nil {
		panic(*panicked)
	}
}

// open offers the loop to the helpers, and wakes as many as it can use, up to a limit for the process.
func (l *loop) open(limit int) {
	crew.mu.Lock()
	defer crew.mu.Unlock()
	crew.open = append(crew.open, l)
	crew.anyOpen.Store(true)
	for range min(l.slots-1, limit-crew.awake) {
		crew.awake++
		if last := len(crew.asleep) - 1; last >= 0 {
			crew.asleep[last] <- struct{}{}
			crew.asleep = crew.asleep[:last]
		} else {
			go help()
		}
	}
}

// close stops more helpers from joining.
func (l *loop) close() {
	crew.mu.Lock()
	defer crew.mu.Unlock()
	l.withdraw()
}

// withdraw needs crew.mu.
func (l *loop) withdraw() {
	if i := slices.Index(crew.open, l); i >= 0 {
		crew.open = slices.Delete(crew.open, i, i+1)
		crew.anyOpen.Store(len(crew.open) > 0)
	}
}

// work runs the slot's own stretch, and then helps with the others until no iteration is left.
func (l *loop) work(slot int) {
	defer func() {
		if value := recover(); value != nil {
			kept := value // only this copy escapes, so that the usual path allocates nothing
			l.panicked.CompareAndSwap(nil, &kept)
			for i := range l.stretches {
				l.stretches[i].next.Store(l.stretches[i].end)
			}
		}
	}()
	for turn := range l.stretches {
		s := &l.stretches[(slot+turn)%len(l.stretches)]
		for i := s.next.Add(1) - 1; i < s.end; i = s.next.Add(1) - 1 {
			l.task.Do(int(i))
		}
	}
}

// help is the life of a helper.
func help() {
	wake := make(chan struct{}, 1)
	for {
		if !poll(crew.anyOpen.Load) {
			sleep(wake)
		}
		if l, slot := join(); l != nil {
			l.work(slot)
			l.helping.Add(-1)
			l.helped.Done()
		}
	}
}

// join takes a slot in the oldest open loop, which is the outermost and so has the largest iterations.
func join() (l *loop, slot int) {
	crew.mu.Lock()
	defer crew.mu.Unlock()
	if len(crew.open) == 0 {
		return nil, 0
	}
	l = crew.open[0]
	slot = l.taken
	if l.taken++; l.taken == l.slots {
		l.withdraw()
	}
	l.helping.Add(1)
	l.helped.Add(1)
	return l, slot
}

// sleep blocks until a new loop wakes the helper, unless one is open already.
func sleep(wake chan struct{}) {
	crew.mu.Lock()
	if len(crew.open) > 0 {
		crew.mu.Unlock()
		return
	}
	crew.awake--
	crew.asleep = append(crew.asleep, wake)
	crew.mu.Unlock()
	<-wake
}

// poll reports whether ready became true within spinTime. It yields as it goes,
// so it only uses a core that no other goroutine wants.
func poll(ready func() bool) bool {
	const pollsPerYield = 1000
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range pollsPerYield {
			if ready() {
				return true
			}
		}
	}
	return false
}
