package classic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/graph"
	"repro/models/internal/input"
)

const maxNodes = 10_000

// Graph is a way to turn the distances within a view into weights.
type Graph string

// The graphs.
const (
	// Neighbours joins each sample to its nearest, as the first graphs of MVGL and MCGC do.
	Neighbours Graph = "neighbours"
	// Gaussian joins all pairs, with the weight exp(−d²/2m), where m is the median of the d² above 0.
	Gaussian Graph = "gaussian"
)

// Spectral cuts the mean of the views' graphs. No graph depends on the scale of its view,
// so the views count equally. Samples of the form [models.Graph] are those graphs already.
type Spectral struct {
	View       string `yaml:"view" doc:"The one view to read. Default: all."`
	Graph      Graph  `yaml:"graph" enum:"neighbours,gaussian" doc:"neighbours joins each sample to its nearest; gaussian joins all pairs, with the median distance as the width."`
	Neighbours int    `yaml:"neighbours" min:"0" doc:"The neighbours of a sample in each view's graph. 0 means half the mean cluster size, kept within 2 to 20."`
}

// Accepts implements [models.Model].
func (*Spectral) Accepts() []models.Form {
	return []models.Form{models.Subspace, models.Vector, models.Graph}
}

// Validate implements [models.Validator].
func (m *Spectral) Validate() error {
	if m.Graph == Gaussian && m.Neighbours > 0 {
		return errors.New("neighbours: the gaussian graph joins all pairs; remove one of the two keys")
	}
	return nil
}

// Check implements [models.Checker].
func (m *Spectral) Check(shape models.Shape) error {
	return cmp.Or(models.OneView{View: m.View}.Check(shape), graph.CheckViews(shape, m.Neighbours), input.AtMost(maxNodes, shape, input.Subsample))
}

// Memory implements [models.Sizer].
func (*Spectral) Memory(shape models.Shape) int64 {
	n := int64(shape.Samples)
	return 8 * n * n * int64(len(shape.Views)+5)
}

type embedded struct {
	affinity, embedding *mat.Dense
}

// Cluster implements [models.Clusterer].
func (m *Spectral) Cluster(ctx context.Context, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	options := *m
	options.Graph = cmp.Or(m.Graph, Neighbours)
	if err := input.Clustering(ctx, &options, samples, clusters); err != nil {
		return nil, err
	}
	samples, err := input.Narrow(samples, m.View)
	if err != nil {
		return nil, err
	}
	if options.Graph == Neighbours && m.Neighbours == 0 && samples.Form != models.Graph {
		var note string
		options.Neighbours, note = graph.UsualNeighbours(samples.Len(), clusters)
		env.Watch().Note(note)
	}
	stage := fmt.Sprintf("%#v of %s into %d", options, samples.Form, clusters)
	out, err := models.Share(ctx, samples.Key(), stage, func() (out embedded, bytes int64, err error) {
		if out.affinity, err = options.meanGraph(ctx, samples); err != nil {
			return out, 0, err
		}
		out.embedding, err = cluster.SpectralEmbedding(ctx, out.affinity, clusters)
		return out, linalg.Bytes(out.affinity), err
	})
	if err != nil {
		return nil, err
	}
	env.Watch().Affinity(func() *mat.Dense { return mat.DenseCopyOf(out.affinity) })
	return cluster.Cut(ctx, env, out.embedding)
}

func (m *Spectral) meanGraph(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	mean, share := mat.NewDense(samples.Len(), samples.Len(), nil), 1/float64(len(samples.Views))
	add := func(g graph.Sparse) {
		for i, row := range g {
			row.AddTo(mean.RawRowView(i), share)
		}
	}
	if samples.Form == models.Graph {
		given, err := graph.Given(samples)
		for _, g := range given {
			add(g)
		}
		return mean, err
	}
	for _, view := range samples.Views {
		gram, err := models.Gram(ctx, samples.Form, view)
		if err != nil {
			return nil, err
		}
		if m.Graph == Gaussian {
			addGaussian(mean, share, gram)
		} else {
			add(graph.Neighbours(gram, m.Neighbours).Symmetrized())
		}
	}
	return mean, nil
}

// addGaussian adds a share of the [Gaussian] graph of the samples that have the given inner products.
func addGaussian(sum *mat.Dense, share float64, gram *mat.Dense) {
	const rounding = 1e-14 // copies of one sample may be this far apart, relative to its square
	n, _ := gram.Dims()
	own, squares := make([]float64, n), make([]float64, 0, n*(n-1)/2)
	for i := range own {
		own[i] = gram.At(i, i)
	}
	eachPair := func(visit func(i, j int, square float64)) {
		for i := range n {
			for j, product := range gram.RawRowView(i)[:i] {
				square := (own[i] - product) + (own[j] - product)
				if square <= rounding*own[i] {
					square = 0
				}
				visit(i, j, square)
			}
		}
	}
	eachPair(func(_, _ int, square float64) {
		if square > 0 {
			squares = append(squares, square)
		}
	})
	median := 1.0
	if slices.Sort(squares); len(squares) > 0 {
		median = (squares[(len(squares)-1)/2] + squares[len(squares)/2]) / 2
	}
	eachPair(func(i, j int, square float64) { sum.RawRowView(i)[j] += share * math.Exp(-square/(2*median)) })
	linalg.MirrorLower(sum)
}
