// Package stm is our reading of STM-ExpLet (Liu, Shan, Wang and Chen, CVPR 2014), which classifies
// aligned grey clips by how their small parts look and move. It is not the authors' code, and the
// descriptor and the settings are ours. Each stage has a file:
//
//  1. blocks: each frame is cut into blocks, and a block's feature is its HOG with its place in space and time.
//  2. mixture: one mixture of spherical Gaussians is fitted to the features of the training clips.
//  3. expressionlet: for each component, a clip's best-fitting features give a covariance, and that a logarithm.
//  4. embedding: those are reduced by PCA, and then to the directions that best part the classes.
//  5. svm: a linear SVM classifies a clip's results, joined in the order of the components.
package stm

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/cluster"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// Types returns stm-explet.
func Types() []models.Type {
	return []models.Type{{
		Name:    "stm-explet",
		Summary: "Our reading of expressionlets on a spatio-temporal manifold (Liu et al. 2014), on aligned grey clips",
		New:     func() models.Model { return New() },
		Differs: "it is our reading of STM-ExpLet, with our own descriptor and settings",
	}}
}

// ExpLet holds the method's options. [New] gives the defaults; the zero value is not valid.
type ExpLet struct {
	models.OneView `yaml:",inline"`
	Patch          int     `yaml:"patch" min:"2" max:"512" doc:"The side of a block in pixels, an even number. Blocks overlap by half."`
	Components     int     `yaml:"components" min:"1" max:"1024" doc:"K, the components of the mixture, and so the expressionlets of a clip."`
	Group          int     `yaml:"group" min:"2" max:"4096" doc:"T, the blocks that make an expressionlet."`
	Sample         int     `yaml:"sample" min:"1" max:"1000000" doc:"The training blocks that the mixture is fitted on."`
	Ridge          float64 `yaml:"ridge" min:"1e-12" max:"1" doc:"Added to each covariance's diagonal, as a share of its trace."`
	PCA            int     `yaml:"pca" min:"1" max:"630" doc:"The principal components of an expressionlet that are kept."`
	Dims           int     `yaml:"dims" min:"0" max:"630" doc:"The discriminant directions among those. 0 leaves out that stage."`
	Cost           float64 `yaml:"cost" above:"0" max:"1e6" doc:"The SVM's C."`
}

// New returns the defaults, which suit faces of 96×96.
func New() *ExpLet {
	return &ExpLet{Patch: 16, Components: 64, Group: 64, Sample: 20000, Ridge: 1e-3, PCA: 256, Dims: 128, Cost: 10}
}

// maxClips bounds the expressionlets and the SVM's kernel to a few gigabytes.
const maxClips = 10000

// Accepts implements [models.Model].
func (*ExpLet) Accepts() []models.Form { return []models.Form{models.Frames} }

// Validate implements [models.Validator].
func (m *ExpLet) Validate() error {
	switch {
	case m.Patch%2 != 0:
		return fmt.Errorf("patch: %d cannot be halved into cells", m.Patch)
	case m.Dims > m.PCA:
		return fmt.Errorf("dims: %d is more than the %d components of pca", m.Dims, m.PCA)
	}
	return nil
}

// Check implements [models.Checker].
func (m *ExpLet) Check(shape models.Shape) error {
	_, err := m.grid(shape)
	return errors.Join(err, m.Validate(), input.AtMost(maxClips, shape, input.TrainLess))
}

func (m *ExpLet) grid(shape models.Shape) (grid, error) {
	view, err := m.PickShape(shape)
	switch {
	case err != nil:
		return grid{}, err
	case view.Width < 2 || view.Cols%view.Width != 0 || view.Cols/view.Width < 2:
		return grid{}, fmt.Errorf("%w: it needs grey pictures, and these frames are other features", models.ErrUnsuitable)
	}
	width, height := view.Width, view.Cols/view.Width
	return newGrid(min(m.Patch, width, height), width, height), nil
}

// Memory implements [models.Sizer]. It counts the expressionlets before and after PCA, the kernel, and the mixture's sample.
func (m *ExpLet) Memory(shape models.Shape) int64 {
	n, k := int64(shape.Samples), int64(m.Components)
	return 8 * (n*k*int64(expressionletSize+2*m.PCA+m.Dims) + n*n + int64(m.Sample)*3*(k+featureSize))
}

// Fit implements [models.Classifier]. The predictor is also a [models.Embedder], of what the SVM sees.
func (m *ExpLet) Fit(ctx context.Context, env models.Env, train models.Samples, labels []int, classes int) (models.Predictor, error) {
	view, err := input.TrainingView(ctx, m, train, labels, classes)
	if err != nil {
		return nil, err
	}
	p := &predictor{reader: input.Reader{OneView: m.OneView, Trained: train.Shape(classes)}}
	g, _ := m.grid(p.reader.Trained) // Check has passed.
	var report solver.Report
	if patch := 2 * g.hog.Cell; patch < m.Patch {
		report.Notef("patch is lowered to %d, to fit the frames", patch)
	}
	universal, err := m.fitUniversal(ctx, env, g, view.Items, &report)
	if err != nil {
		return nil, err
	}
	p.aligner = aligner{g, universal.means, m.Group, m.Ridge}
	if err := m.train(ctx, env, p, view.Items, labels, classes); err != nil {
		return nil, err
	}
	if p.svm.unsettled > 0 {
		report.Notef("the SVM did not settle; lower cost")
	}
	report.Tell(env)
	return p, nil
}

// fitUniversal starts EM from k-means.
func (m *ExpLet) fitUniversal(ctx context.Context, env models.Env, g grid, clips []*mat.Dense, report *solver.Report) (mixture, error) {
	features, err := g.sample(ctx, clips, m.Sample, env.Rand("blocks"))
	if err != nil {
		return mixture{}, err
	}
	components := min(m.Components, features.RawMatrix().Rows)
	if components < m.Components {
		report.Notef("components is lowered to %d, the number of blocks", components)
	}
	start, err := cluster.KMeans(ctx, features, components, 1, env.Rand("mixture"))
	if err != nil {
		return mixture{}, err
	}
	return fitMixture(ctx, features, start, components, report)
}

// train fits the stages that follow the predictor's aligner.
func (m *ExpLet) train(ctx context.Context, env models.Env, p *predictor, clips []*mat.Dense, labels []int, classes int) error {
	lets, err := p.expressionlets(ctx, clips)
	if err != nil {
		return err
	}
	p.meanExpressionlet = meanRow(lets)
	subtract(lets, p.meanExpressionlet)
	if _, p.projection, err = linalg.LeadingContext(ctx, linalg.Gram(lets), m.PCA); err != nil {
		return err
	}
	reduced := linalg.Mul(lets, p.projection)
	if m.Dims > 0 {
		within, between := scatters(reduced, labels, classes)
		directions, err := discriminants(ctx, within, between, m.Dims)
		if err != nil {
			return err
		}
		p.projection, reduced = linalg.Mul(p.projection, directions), linalg.Mul(reduced, directions)
	}
	vectors := joined(reduced, len(clips))
	p.meanVector = meanRow(vectors)
	p.svm, err = fitSVM(ctx, env, p.normalized(vectors), labels, classes, m.Cost)
	return err
}

type predictor struct {
	reader input.Reader
	aligner
	meanExpressionlet, meanVector []float64
	// projection is PCA and the embedding in one.
	projection *mat.Dense
	svm        svm
}

// normalized centres the rows and scales each to length 1, in place.
func (p *predictor) normalized(vectors *mat.Dense) *mat.Dense {
	subtract(vectors, p.meanVector)
	for i := range vectors.RawMatrix().Rows {
		if length := floats.Norm(vectors.RawRowView(i), 2); length > 0 {
			linalg.Scale(1/length, vectors.RawRowView(i))
		}
	}
	return vectors
}

func (p *predictor) Embed(ctx context.Context, samples models.Samples) (*mat.Dense, error) {
	clips, err := p.reader.Items(ctx, samples)
	if err != nil {
		return nil, err
	}
	lets, err := p.expressionlets(ctx, clips)
	if err != nil {
		return nil, err
	}
	subtract(lets, p.meanExpressionlet)
	return p.normalized(joined(linalg.Mul(lets, p.projection), len(clips))), nil
}

func (p *predictor) Predict(ctx context.Context, samples models.Samples) ([]int, error) {
	vectors, err := p.Embed(ctx, samples)
	if err != nil {
		return nil, err
	}
	scores, labels := p.svm.scores(vectors), make([]int, samples.Len())
	for i := range labels {
		labels[i] = floats.MaxIdx(scores.RawRowView(i))
	}
	return labels, nil
}
