// Package datasets turns files into labelled subspaces, covariances or vectors, and splits them.
//
// [Open] reads and checks the data, [Dataset.Splits] applies the protocol, and [Dataset.Prepare] gives
// the matrices of one split. A [Recipe] prepares new files in the same way.
//
// This package only drives the stages. Each is a package that imports no later one.
// The file run/s1_cam2.csv passes through them like this:
//
//  1. Package spec holds the dataset's keys, such as files: "{label}/s{subject}_cam{view}.csv".
//  2. Package files finds the folder or archive, and matches the name: the label is run, the subject 1
//     and the view 2. The file joins the other cameras' files in a unit, which is read as a whole.
//  3. Package decode reads the unit into samples, here one, with a matrix of frames × features for each view.
//     If steps starts with some on pictures, such as faces, it streams each clip through package pictures.
//  4. Package steps changes the frames as the key steps says, for example to velocities.
//  5. Package forms makes of the frames what a model takes, such as a subspace.
//  6. Package survey compares the sample with all others, drops it if keep says so, and enters it in the table.
//  7. Package splits decides whether it trains or tests.
//
// Open takes every file through stages 1 to 6, and keeps the table and the subspaces. For any other form,
// and for what depends on a split, Prepare takes the files through stages 3 to 5 again.
// Beside the stages, package store holds every cache, package catalogue has the keys of the papers'
// datasets, and package inspect proposes keys for files that have none yet.
package datasets

import (
	"context"

	"repro/datasets/catalogue"
	"repro/datasets/internal/files"
	"repro/datasets/spec"
	"repro/datasets/splits"
	"repro/samples"
)

// The types of the stages that callers meet.
type (
	// Spec describes a dataset in the keys of an experiment file.
	Spec = spec.Spec
	// Split assigns samples, by index, to training and to test sets.
	Split = splits.Split
	// MissingError reports data that is not there. Its message says how to get it,
	// and its field Fetchable is true if [Fetch] can.
	MissingError = files.MissingError
)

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
	// Strict runs a step's program again unless every file that it read is known, as a regression check must.
	Strict bool
	// Extracting, if not nil, hears how the steps on pictures get on. Calls do not overlap.
	Extracting func(Extraction)
}

func (e Env) folders() files.Folders { return files.Folders{Data: e.DataDir, Base: e.BaseDir} }

// Fetch downloads a dataset's file to its path, unless the data is there already. It resumes
// an interrupted download, and tells progress, if not nil, the bytes received and expected
// (-1 if unknown). Data that has no address gives a [*MissingError] with the manual steps.
func Fetch(ctx context.Context, keys Spec, env Env, progress func(done, total int64)) error {
	return files.Fetch(ctx, keys, env.folders(), adviceOn(keys), progress)
}

func adviceOn(keys Spec) files.Advice {
	entry, _ := catalogue.Find(keys.Use)
	if entry.Spec.Download != keys.Download || entry.Spec.Path != keys.Path {
		return files.Advice{Obtain: entry.Obtain}
	}
	return files.Advice{Entry: entry.Name, Obtain: entry.Obtain}
}

// Prepared holds the matrices of a split. They are shared, and must not be changed.
type Prepared struct {
	// Train has more items than the split has training samples if they were cut into sub-clips.
	Train Set
	Tests []Set
	// Classes counts the dataset's classes; in verification those that train, and in clustering those present.
	Classes int
}

// Set is a list of samples. A model may see its Samples, and the rest only if the set trains.
type Set struct {
	samples.Samples
	Name string
	// Labels index [Dataset.Classes]. Training labels in verification are renumbered from 0.
	Labels []int
	// Indices says which of the dataset's samples each item is, or was cut from. The items come
	// in a shuffled order, since files are usually sorted by class.
	Indices []int
}
