package metrics

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-12) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The expected values come from scikit-learn and SciPy.
func TestClusteringMatchesReference(t *testing.T) {
	text, err := os.ReadFile("testdata/cluster-scores.json")
	if err != nil {
		t.Fatal(err)
	}
	var inputs []struct{ Truth, Clusters []int }
	var wants []map[string]any
	if json.Unmarshal(text, &inputs) != nil || json.Unmarshal(text, &wants) != nil || len(inputs) == 0 {
		t.Fatal("cannot read the cases")
	}
	keys := map[string]string{Accuracy: "accuracy", NMI: "nmi_geometric", NMIMax: "nmi_max", NMIArithmetic: "nmi_arithmetic", FScore: "pairwise_f", ARI: "ari"}
	for i, in := range inputs {
		scores := Clustering(in.Truth, in.Clusters)
		for _, metric := range ForTask(ClusteringTask, Names()) {
			near(t, metric, scores[metric], wants[i][keys[metric]].(float64))
		}
	}
}

func TestOneClusterHasNoInformation(t *testing.T) {
	for _, truth := range [][]int{{0, 1, 2, 0, 1, 2, 1}, {4, 4, 4}, {0}} {
		for metric, score := range Clustering(truth, make([]int, len(truth))) {
			if math.IsNaN(score) || score < 0 || metric[:3] == NMI && score != 0 {
				t.Errorf("%s of one cluster on %v = %v", metric, truth, score)
			}
		}
	}
}

func TestClusteringIgnoresTheNamesOfClusters(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n, names := 1+rng.IntN(40), rng.Perm(1000)
		truth, clusters, renamed := make([]int, n), make([]int, n), make([]int, n)
		for i := range n {
			truth[i], clusters[i] = rng.IntN(5), rng.IntN(7)
			renamed[i] = names[clusters[i]]
		}
		other := Clustering(truth, renamed)
		for metric, score := range Clustering(truth, clusters) {
			near(t, metric, other[metric], score)
		}
	}
}

func bestByTrying(weights [][]float64, taken []bool) float64 {
	if len(weights) == 0 {
		return 0
	}
	best := bestByTrying(weights[1:], taken)
	for j, weight := range weights[0] {
		if !taken[j] {
			taken[j] = true
			best = max(best, weight+bestByTrying(weights[1:], taken))
			taken[j] = false
		}
	}
	return best
}

func TestMatchingEqualsExhaustiveSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		weights, cols := make([][]float64, 1+rng.IntN(5)), 1+rng.IntN(5)
		for i := range weights {
			for range cols {
				weights[i] = append(weights[i], float64(rng.IntN(6)))
			}
		}
		total, used := 0.0, make([]bool, cols)
		for i, j := range bestMatching(weights) {
			if j >= 0 && !used[j] {
				total, used[j] = total+weights[i][j], true
			}
		}
		near(t, "total weight", total, bestByTrying(weights, make([]bool, cols)))
	}
}

func TestRenameNumbersSpareClustersPastTheClasses(t *testing.T) {
	if got, want := Rename([]int{0, 0, 1, 1, 1}, []int{7, 7, 3, 3, 5}, 4), []int{0, 0, 1, 1, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The expected values come from scikit-learn's roc_curve. The similarities have many ties.
func TestVerificationMatchesReference(t *testing.T) {
	subjects := []int{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3}
	similarity := mat.NewDense(12, 12, nil)
	similarity.Apply(func(i, j int, _ float64) float64 {
		score := math.Round(4*math.Sin(float64(1+3*i+7*j))) / 4
		if subjects[i] == subjects[j] {
			score += 0.75
		}
		return score
	}, similarity)
	pairs, err := NewPairs(subjects, similarity)
	if err != nil {
		t.Fatal(err)
	}
	roc := pairs.ROC()
	// The last subject is the last group, and has the last three samples.
	fewer, _ := NewPairs(subjects[:9], mat.DenseCopyOf(similarity.Slice(0, 9, 0, 9)))
	for metric, want := range fewer.ROC().Scores(0.2) {
		near(t, metric+" without a subject", pairs.LeftOut(0.2)[metric][3], want)
	}
	near(t, "rate at 0.01", roc.Scores(0.01)[VerificationRate], 0.4166666666666667)
	near(t, "rate at 0.2", roc.Scores(0.2)[VerificationRate], 0.4583333333333333)
	near(t, "rate at 0.5", roc.Scores(0.5)[VerificationRate], 0.6666666666666666)
	near(t, "equal error rate", roc.Scores(0.01)[EqualErrorRate], 0.4068627450980392)
	if thin := roc.Thin(); !slices.IsSorted(thin.FalseAccept) || thin.FalseAccept[0] != 0 || slices.Max(thin.TrueAccept) != 1 {
		t.Errorf("the thinned curve is %v", thin)
	}
}

func TestEqualSimilaritiesVerifyNothing(t *testing.T) {
	pairs, err := NewPairs([]int{0, 0, 1, 1}, mat.NewDense(4, 4, nil))
	if err != nil {
		t.Fatal(err)
	}
	roc := pairs.ROC()
	if scores := pairs.LeftOut(0.01); scores != nil {
		t.Errorf("one subject alone has the scores %v", scores)
	}
	near(t, "verification rate", roc.Scores(0.01)[VerificationRate], 0)
	near(t, "equal error rate", roc.Scores(0.01)[EqualErrorRate], 0.5)
	if _, err := NewPairs([]int{0, 1}, mat.NewDense(2, 2, nil)); err == nil {
		t.Error("a test set without a genuine pair was scored")
	}
}

// The expected value comes from scikit-learn's silhouette_score.
func TestSilhouetteMatchesReference(t *testing.T) {
	points := mat.NewDense(6, 2, []float64{0, 0, 1, 0, 0, 2, 5, 5, 6, 5, 9, 0})
	var gram mat.Dense
	gram.Mul(points, points.T())
	near(t, "silhouette", Silhouette(&gram, []int{0, 0, 0, 1, 1, 2}), 0.648789587539903)
	near(t, "silhouette of one cluster", Silhouette(&gram, make([]int, 6)), -1)
}

// The expected values come from scikit-learn. Class 2 is only predicted.
func TestClassificationMatchesReference(t *testing.T) {
	scores := Classification([]int{0, 0, 0, 0, 0, 0, 1, 1, 1, 3, 3}, []int{0, 0, 0, 0, 1, 2, 1, 0, 0, 3, 1})
	near(t, "accuracy", scores[Accuracy], 0.5454545454545454)
	near(t, "balanced accuracy", scores[BalancedAccuracy], 0.5)
	near(t, "macro F1", scores[MacroF1], 0.41666666666666663)
}

func TestGuessingGivesOneAnswerOnEverySplit(t *testing.T) {
	scores := Guessing(ClassificationTask, [][]int{{0, 0, 0, 1}, {1, 1, 2, 0}}, 0)
	near(t, "accuracy", scores[Accuracy], 0.5)
	near(t, "balanced accuracy", scores[BalancedAccuracy], (1.0/2+1.0/3)/2)
	scores = Guessing(ClusteringTask, [][]int{{0, 0, 0, 1}}, 0)
	near(t, "accuracy of one cluster", scores[Accuracy], 0.75)
	near(t, "F-score of one cluster", scores[FScore], 2.0/3)
}
