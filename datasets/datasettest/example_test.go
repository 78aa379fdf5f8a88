package datasettest_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"repro/datasets/datasettest"
)

func ExampleSave() {
	dir, err := os.MkdirTemp("", "clips")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fmt.Println(datasettest.Save(dir, map[string][]byte{"walk/s1.csv": []byte("1,2,3\n")}))
	content, err := os.ReadFile(filepath.Join(dir, "walk", "s1.csv"))
	fmt.Printf("%q %v\n", content, err)
	// Output:
	// <nil>
	// "1,2,3\n" <nil>
}
