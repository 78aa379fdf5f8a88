package grnet

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/must"
	"repro/models"
)

func TestALoadedNetworkIsTheSame(t *testing.T) {
	eachVariant(t, func(t *testing.T, m *Model) {
		network := trained(t, m, models.Env{})
		loaded, err := Load(bytes.NewReader(saved(t, network)))
		must.Succeed(t, err)
		samples, _ := smallData()
		want, err := network.Match(t.Context(), samples)
		must.Succeed(t, err)
		got, err := loaded.Match(t.Context(), samples)
		must.Succeed(t, err)
		if !mat.Equal(got, want) || !bytes.Equal(saved(t, loaded), saved(t, network)) {
			t.Error("the round trip changed the network")
		}
	})
}

// Never replace this file: it stands for those that users have kept.
// The expected values come from the NumPy code in docs/models/grnet.md.
func TestVersion1StillOpens(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.npz")
	must.Succeed(t, err)
	network, err := Load(bytes.NewReader(file))
	must.Succeed(t, err)
	samples := models.Subspaces([]*mat.Dense{linalg.Identity(16).Slice(0, 16, 0, 2).(*mat.Dense)})
	embedding, err := network.Embed(t.Context(), samples)
	must.Succeed(t, err)
	logits := linalg.Mul(embedding, mat.NewDense(embedding.RawMatrix().Cols, 3, network.weights[len(network.weights)-1].Data))
	near(t, "logits", logits.RawRowView(0), []float64{-0.2051391284906884, -0.05884743436198889, 0.23732336717255434}, 1e-13)
	if !bytes.Equal(saved(t, network), file) {
		t.Error("saving it again gives other bytes")
	}
}

func TestANetworkFindsItsView(t *testing.T) {
	samples, labels := smallData()
	others, _ := clusters(2, 15, 9, 2, 3)
	right := models.View{Name: "right", Items: samples.Views[0].Items}
	both := models.Samples{Form: models.Subspace, Views: []models.View{{Name: "left", Items: others}, right}}
	m := small()
	m.View = "right"
	network, err := m.Train(t.Context(), models.Env{}, both, labels, 3)
	must.Succeed(t, err)
	want, err := network.Predict(t.Context(), both)
	must.Succeed(t, err)
	if got, err := network.Predict(t.Context(), samples); err != nil || !slices.Equal(got, want) {
		t.Errorf("a view without a name gives %v, %v; want %v", got, err, want)
	}
	both.Views = both.Views[:1]
	if _, err := network.Predict(t.Context(), both); !strings.Contains(fmt.Sprint(err), `no view "right"`) {
		t.Errorf("the wrong view gives the error %v", err)
	}
}

const validHeader = `{"type":"grnet","version":1,"input":6,"order":1,"dims":[4],"filters":1,` +
	`"pooling":"within","projmap":true,"reorth":true,"orthmap":true,"classes":2}`

// archiveWith returns a file with the arrays of validHeader, all filled with one value.
func archiveWith(tb testing.TB, header string, value float64) []byte {
	var file bytes.Buffer
	archive := npy.NewArchive(&file)
	must.Succeed(tb, archive.Add("header", npy.Strings([]string{header})))
	must.Succeed(tb, archive.Add("frmap1", npy.Floats([]int{1, 4, 6}, slices.Repeat([]float64{value}, 24))))
	must.Succeed(tb, archive.Add("head", npy.Floats([]int{3, 2}, slices.Repeat([]float64{value}, 6))))
	must.Succeed(tb, archive.Close())
	return file.Bytes()
}

func TestDamagedFilesAreExplained(t *testing.T) {
	valid := archiveWith(t, validHeader, 1)
	_, err := Load(bytes.NewReader(valid))
	must.Succeed(t, err)
	changed := func(from, to string) []byte { return archiveWith(t, strings.Replace(validHeader, from, to, 1), 1) }
	for want, file := range map[string][]byte{
		"saved GrNet":          valid[:len(valid)/2],
		"NaN":                  archiveWith(t, validHeader, math.NaN()),
		"header:":              changed("{", "["),
		`type "spdnet"`:        changed("grnet", "spdnet"),
		"version 2":            changed(`"version":1`, `"version":2`),
		"out of range":         changed(`"order":1`, `"order":-1`),
		"pooling":              changed("within", "max"),
		"calls for 2×4×6":      changed(`"filters":1`, `"filters":2`),
		"calls for 3×5":        changed(`"classes":2`, `"classes":5`),
		"the limit is":         changed(`"classes":2`, `"classes":4611686018427387904`),
		"cannot map to 400000": changed("[4]", "[400000]"),
	} {
		if _, err := Load(bytes.NewReader(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

// FuzzLoad changes the header apart from the archive, whose checksums would otherwise shield it.
func FuzzLoad(f *testing.F) {
	f.Add(archiveWith(f, validHeader, 1), validHeader, 1.0)
	f.Add([]byte{}, strings.Replace(validHeader, `"reorth":true,"orthmap":true`, `"reorth":false`, 1), 1e300)
	f.Fuzz(func(t *testing.T, file []byte, header string, value float64) {
		for _, file := range [][]byte{file, archiveWith(t, header, value)} {
			network, err := Load(bytes.NewReader(file))
			if err != nil {
				continue
			}
			bases, _ := clusters(1, 2, network.architecture.Input, network.architecture.Order, 1)
			if rows, err := network.Embed(t.Context(), models.Subspaces(bases)); err == nil && !linalg.Finite(rows) {
				t.Error("an embedding is not finite")
			}
		}
	})
}
