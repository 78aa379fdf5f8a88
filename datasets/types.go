// Package datasets turns files into labelled subspaces, covariances or vectors, and splits them.
//
// A [Spec] describes a dataset in the keys of an experiment file, and the [Catalogue] holds
// those of the papers. [Open] reads and checks the data, [Dataset.Splits] applies the protocol,
// and [Dataset.Prepare] gives the matrices of one split.
package datasets

import "gonum.org/v1/gonum/mat"

// Env says where data is found and where prepared data may be kept.
type Env struct {
	// DataDir is searched first for a relative path, and receives downloads.
	DataDir string
	// BaseDir, the experiment file's folder, is searched next.
	BaseDir string
	// CacheDir keeps prepared subspaces between runs. Empty keeps nothing.
	CacheDir string
	// Build identifies the program, so that one build never reads what another prepared.
	Build string
}

// Form says how one view of one sample is written as a matrix.
type Form string

// The forms of a sample with d features.
const (
	// FormSubspace is a d×q matrix with orthonormal columns.
	FormSubspace Form = "subspace"
	// FormCovariance is d×d. That of T frames is divided by T.
	FormCovariance Form = "covariance"
	// FormMoment is the d×d mean of xxᵀ over the frames x.
	FormMoment Form = "moment"
	// FormVector is d×1: the sample's features, or its mean frame.
	FormVector Form = "vector"
	// FormGraph is n×1: the sample's affinity to each sample of its set.
	FormGraph Form = "graph"
)

// ViewShape is the size of each matrix of a view.
type ViewShape struct {
	Name       string
	Rows, Cols int
}

// Split assigns samples, by index, to training and to test sets.
type Split struct {
	// Repeat counts the protocol's splits from 0. Each fold has its own number.
	Repeat int
	// Hash covers the membership, and all else in the protocol that affects a score.
	Hash string
	// Train is empty in clustering, where Tests[0] holds the samples to cluster.
	Train []int
	Tests []TestSet
}

// TestSet is a set of samples that gets a score of its own.
type TestSet struct {
	Name    string
	Samples []int
}

// Prepared holds the matrices of a split. They are shared, and must not be changed.
type Prepared struct {
	// Train has more items than the split has training samples if they were cut into sub-clips.
	Train Set
	Tests []Set
	// Classes counts the dataset's classes; in verification those that train, and in clustering those present.
	Classes int
}

// Set is a list of samples, each seen in every view.
type Set struct {
	Name  string
	Views []View
	// Labels index [Dataset.Classes]. Training labels in verification are renumbered from 0.
	Labels []int
}

// View holds one matrix for each sample of a set.
type View struct {
	Name string
	// Key identifies exactly these matrices.
	Key   string
	Items []*mat.Dense
}
