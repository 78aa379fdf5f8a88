// Bench times repro beside PyTorch and NumPy, and prints Markdown tables.
// Run it from the repository's root, on a quiet machine; docs/performance.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/cpuid/v2"

	"repro/internal/simd"
)

// section is one table.
type section struct {
	title string
	rows  []benchmark
}

// benchmark is one row of a table.
type benchmark struct {
	name string
	// With a unit, times are shown as work per second.
	work float64
	unit string
	// prepare writes the inputs, and returns the timer for repro and those of any peers.
	prepare func() (ours timer, peers []timer)
}

// timer does the work once and returns the seconds that it took.
type timer func() float64

const kernelsTitle = "Kernels"

func (h *harness) sections() []section {
	return []section{
		{"Training", h.networks()},
		{"Later networks", h.laterNetworks()},
		{"Clustering", h.clusterings()},
		{kernelsTitle, h.kernels()},
		{"Files to subspaces", slices.Concat(h.realReadings(), h.syntheticReadings())},
		{"Extraction", h.extractions()},
		{"Two workers against one", h.scaling()},
		{"Every model type", h.modelTypes()},
		{"Every step", h.steps()},
		{"A store of 10,000 trials", h.reports()},
		{"Whole papers", h.wholePapers()},
	}
}

var (
	pythons = flag.String("python", "python3", "Python `programs` with PyTorch, NumPy, SciPy, scikit-learn and Pillow, separated by commas; the fastest counts")
	against = flag.String("against", "", "compare with this other build of `repro`, not with Python")
	only    = flag.String("run", "", "time only the rows whose \"table: name\" matches this `pattern`")
	list    = flag.Bool("list", false, "name the rows, and time nothing")
	rounds  = flag.Int("rounds", 3, "how often to alternate between repro and its peer")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	defer catch(&err)
	h := newHarness(strings.Split(*pythons, ","))
	defer h.close()
	if !*list {
		h.build()
		fmt.Printf("%s, AVX-512: %t, %d cores, %s; medians of %d rounds\n", cpuid.CPU.BrandName, simd.Wide, runtime.GOMAXPROCS(0), runtime.Version(), *rounds)
	}
	for _, s := range h.sections() {
		if *against != "" && s.title == kernelsTitle {
			continue // they run in this process
		}
		var columns int
		for _, b := range s.rows {
			switch name := s.title + ": " + b.name; {
			case !chosen.MatchString(name):
			case *list:
				fmt.Println(name)
			default:
				cells := h.measure(b)
				if columns == 0 {
					columns = len(cells)
					fmt.Printf("\n## %s\n\n%s\n|---|%s\n", s.title, line(headings, columns), strings.Repeat("--:|", columns-1))
				}
				fmt.Println(line(cells, max(columns, len(cells))))
			}
		}
	}
	return nil
}

var headings = []string{"Work", "repro", "Peer", "Ratio"}

// line returns a line of a table with so many columns.
func line(cells []string, columns int) string {
	padded := make([]string, columns)
	copy(padded, cells)
	return "| " + strings.Join(padded, " | ") + " |"
}

// measure interleaves the timers, so that a slow spell of the machine hits them alike.
// A peer that is far behind another after the first round is dropped.
func (h *harness) measure(b benchmark) []string {
	const farBehind = 1.2
	ours, peers := b.prepare()
	if *against != "" {
		peers = []timer{h.withProgram(*against, ours)}
	}
	var ourTimes, medians []float64
	peerTimes := make([][]float64, len(peers))
	for range max(*rounds, 1) {
		ourTimes = append(ourTimes, ours())
		for i, peer := range peers {
			if medians == nil || medians[i] < farBehind*slices.Min(medians) {
				peerTimes[i] = append(peerTimes[i], peer())
			}
		}
		medians = nil
		for _, times := range peerTimes {
			medians = append(medians, median(times))
		}
	}
	cells := []string{b.name, b.format(median(ourTimes))}
	if len(peers) > 0 {
		fastest := slices.Min(medians)
		cells = append(cells, b.format(fastest), fmt.Sprintf("%.2f×", fastest/median(ourTimes)))
	}
	return cells
}

func (b benchmark) format(seconds float64) string {
	switch {
	case b.unit != "":
		return fmt.Sprintf("%s %s/s", humanize.Comma(int64(b.work/seconds+0.5)), b.unit)
	case seconds < 1:
		return fmt.Sprintf("%.3g ms", seconds*1000)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
