// Significance measures how often the paired tests of reports find a difference where there is none,
// and how often they find one of ten points. It exits with 1 if a test is wrong too often.
//
// The splits, their description and the tests are the program's own. Only the data and the methods are
// simulated: two copies of one method, each on its own features from the same distribution.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	_ "repro/models/all"
)

// mostWrong is the highest share of false findings that passes: the tests' 5%, and the luck of 1,000 datasets.
const mostWrong = 0.07

func main() {
	datasets := flag.Int("datasets", 1000, "the number of simulated datasets behind each figure")
	only := flag.String("only", "", "keep the protocols whose name has this text")
	flag.Parse()
	dir, err := os.MkdirTemp("", "significance")
	if err != nil {
		log.Fatal(err)
	}
	err = printTable(dir, *datasets, *only)
	os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
}

func printTable(dir string, datasets int, only string) error {
	fmt.Printf("Percent of %d datasets that are called significant\n\n| Protocol |", datasets)
	for _, m := range methods {
		fmt.Printf(" %s |", m.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(methods)))
	var failed []string
	for _, s := range scenarios() {
		if !strings.Contains(s.name, only) {
			continue
		}
		rates, err := s.simulate(context.Background(), dir, datasets)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Printf("| %s |", s.name)
		for i, rate := range rates {
			if s.untestable {
				fmt.Print(" no test |")
			} else if fmt.Printf(" %.1f |", 100*rate); s.gain == 0 && rate > mostWrong || s.gain > 0 && rate <= 0.5 {
				failed = append(failed, s.name+" with "+methods[i].name)
			}
		}
		fmt.Println()
	}
	if failed != nil {
		return fmt.Errorf("wrong too often: %s", strings.Join(failed, "; "))
	}
	return nil
}
