package gallery

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/seed"
)

func TestTopIsAStableSort(t *testing.T) {
	rng := seed.Rand(1)
	for range 200 {
		scores, k := make([]float64, rng.IntN(30)), rng.IntN(12)
		var want []int
		for i := range scores {
			if scores[i] = float64(rng.IntN(6)); i%3 != 0 {
				want = append(want, i)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		if got := Top(scores, k, func(i int) bool { return i%3 != 0 }); !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("the top %d of %v are not %v", k, scores, got)
		}
	}
}

func TestNeighboursOnALine(t *testing.T) {
	places, labels := []float64{0, 1, 3, 7}, []int{0, 1, 0, 0}
	all, err := Pairwise(t.Context(), 4, func(i, j int) (float64, error) { return -math.Abs(places[i] - places[j]), nil })
	if err != nil {
		t.Fatal(err)
	}
	found, err := ClassNeighbours(t.Context(), labels, 1, 1, Rows(all))
	if err != nil {
		t.Fatal(err)
	}
	want := []Neighbours{{[]int{2}, []int{1}}, {nil, []int{0, 2, 3}}, {[]int{0, 3}, []int{1}}, {[]int{2}, []int{1}}}
	if got := Join(found); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALargeGalleryIsSearchedInBlocks(t *testing.T) {
	labels := make([]int, blockEntries/2)
	copy(labels, []int{4, 5, 6})
	got, err := Nearest(t.Context(), 3, labels, func(lo, hi int) (*mat.Dense, error) {
		if hi-lo > 2 {
			t.Errorf("a block has %d queries", hi-lo)
		}
		block := mat.NewDense(hi-lo, len(labels), nil)
		for query := lo; query < hi; query++ {
			block.Set(query-lo, query, 1)
		}
		return block, nil
	})
	if err != nil || !slices.Equal(got, labels[:3]) {
		t.Errorf("got %v and the error %v", got, err)
	}
}
