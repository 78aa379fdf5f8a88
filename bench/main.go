// Bench times repro beside PyTorch and NumPy, and prints a Markdown table.
// Run it from the repository's root, on a quiet machine; docs/performance.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// benchmark is one row of the table.
type benchmark struct {
	name string
	// target is the wanted ratio of the peer's time to ours, or 0.
	target float64
	// With a unit, times are shown as work per second.
	work float64
	unit string
	// prepare writes the inputs, and returns the timer for repro and those of any peers.
	prepare func() (ours timer, peers []timer)
}

// timer does the work once and returns the seconds that it took.
type timer func() float64

func main() {
	pythons := flag.String("python", "python3", "Python `programs` with NumPy, SciPy, scikit-learn and Pillow, separated by commas; the first needs PyTorch, and the fastest counts")
	only := flag.String("run", "", "time only the rows that match this `pattern`")
	rounds := flag.Int("rounds", 5, "how often to alternate between repro and its peer")
	flag.Parse()
	if err := run(strings.Split(*pythons, ","), *only, *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(pythons []string, only string, rounds int) (err error) {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "repro-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	defer catch(&err)
	h := newHarness(dir, pythons)

	fmt.Printf("%s, %d cores, %s; medians of %d rounds\n\n", cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.Version(), rounds)
	fmt.Println("| Work | repro | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|")
	for _, b := range slices.Concat(h.networks(), h.kernels(), h.clusterings(), h.realReadings(), h.syntheticReadings(), h.scaling(), h.modelTypes(), h.reports()) {
		if chosen.MatchString(b.name) {
			fmt.Println(b.measure(rounds))
		}
	}
	return nil
}

// measure interleaves the timers, so that a slow spell of the machine hits them alike.
func (b benchmark) measure(rounds int) string {
	ours, peers := b.prepare()
	timers := append([]timer{ours}, peers...)
	times := make([][]float64, len(timers))
	for range rounds {
		for i, t := range timers {
			times[i] = append(times[i], t())
		}
	}
	var medians []float64
	for _, samples := range times {
		medians = append(medians, median(samples))
	}
	cells := []string{b.name, b.format(medians[0]), "", "", ""}
	if len(peers) > 0 {
		fastest := slices.Min(medians[1:])
		cells[2], cells[3] = b.format(fastest), fmt.Sprintf("%.2f×", fastest/medians[0])
	}
	if b.target > 0 {
		cells[4] = fmt.Sprintf("%g×", b.target)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func (b benchmark) format(seconds float64) string {
	switch {
	case b.unit != "":
		return fmt.Sprintf("%.0f %s/s", b.work/seconds, b.unit)
	case seconds < 1:
		return fmt.Sprintf("%.3g ms", seconds*1000)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
