package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/datasets/catalogue"
	"repro/datasets/datasettest"
	"repro/internal/formats/array"
	"repro/internal/formats/matfile"
	"repro/internal/formats/matfile/mattest"
	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/testenv"
)

func TestEveryCatalogueEntryReachesATable(t *testing.T) {
	testenv.Slow(t)
	for _, entry := range catalogue.Entries() {
		t.Run(entry.Name, func(t *testing.T) {
			f := newFolder(t)
			if entry.Spec.Generate == nil {
				datasettest.Write(t, f.dir, entry.Name)
			}
			f.write("e.yaml", fmt.Sprintf("datasets: {d: {use: %s}}\nmodels: {A: {type: grnet, filters: 1, epochs: 1}, B: {type: pg-mflrr}}", entry.Name))
			if r := f.result("e.yaml"); r.Trials.Ran == 0 || len(r.Cells) < len(entry.Spec.Tests()) {
				t.Errorf("got %+v", r)
			}
		})
	}
}

// The samples are random, so the one epoch scores far below the paper; but the counts are the paper's, so it is judged.
func TestAFEWRunsAtFullSizeFromItsRealIndex(t *testing.T) {
	index, f := testenv.Data(t, "afew-index/grdb_afew_train_gr400_10_int_histeq.mat"), newFolder(t)
	content, err := os.ReadFile(index)
	f.must(err)
	root, err := matfile.Read(content)
	f.must(err)
	names, err := root.Lookup("gr_train.gr.name")
	f.must(err)
	rng, files := seed.Rand(1), map[string][]byte{}
	for _, name := range names.Items {
		basis := array.NewNumeric([]int{400, 10}, linalg.RandomOrthonormal(rng, 400, 10).RawMatrix().Data)
		files["grface_400_inter_histeq/"+strings.ReplaceAll(name.Text, `\`, "/")] = mattest.Encode(array.NewStruct([]string{"Y1"}, []array.Value{basis}), mattest.Options{})
	}
	f.must(datasettest.Save(filepath.Join(f.dir, "AFEW_Gr_data.zip"), files))

	r := f.result("grnet/table1", "-d", "AFEW", "-m", "GrNet-2Blocks", "--set", "models.*.epochs=1", "--set", "datasets.AFEW.index="+index)
	if len(r.Cells) != 1 || r.Cells[0].Published.Verdict != "below" {
		t.Errorf("got %+v", r)
	}
}
