// Package synth generates clips of people who act in front of several cameras.
//
// A pose is a point in a small space. Each action moves along a few directions of it, some of
// which it shares with another action. People differ in style, takes in speed and in stray
// movements, and each camera sees its own part of the pose, with noise.
package synth

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/seed"
)

// Pattern is the path pattern of the generated files.
const Pattern = "{label}/s{subject}_t{take}_cam{view}.npy"

// Options sizes the set. All but Seed must be positive, and Features at least 12.
type Options struct {
	Seed                                              uint64
	Classes, Subjects, Takes, Views, Features, Frames int
	Noise                                             float64
}

const (
	poseSize   = 12   // dimensions of a pose
	movements  = 4    // directions that one action moves along
	kinship    = 0.45 // how far an action is from the one that it resembles
	style      = 0.42 // how far a person's directions are from the action's
	sloppiness = 0.42 // how far a take's directions are from the person's
	stray      = 1.0  // the size of movements that belong to no action
	grain      = 0.17 // sensor noise
)

// Files returns the clips by name, each an NPY array of frames × features.
func Files(o Options) map[string][]byte {
	stream := func(purpose string, indices ...int) *rand.Rand {
		return seed.Rand(seed.Derive(o.Seed, purpose, indices...))
	}
	cameras := make([]*mat.Dense, o.Views)
	for v := range cameras {
		cameras[v] = camera(stream("camera", v), o.Features)
	}
	files := map[string][]byte{}
	for c := range o.Classes {
		family := seed.Normal(stream("family", c/2), movements, poseSize)
		action := perturbed(stream("action", c), family, kinship)
		for s := range o.Subjects {
			personal := perturbed(stream("style", c, s), action, style*o.Noise)
			for t := range o.Takes {
				rng := stream("take", c, s, t)
				poses := perform(rng, perturbed(rng, personal, sloppiness*o.Noise), o.Frames*3/4+rng.IntN(o.Frames/2+1))
				for v, lens := range cameras {
					name := fmt.Sprintf("action%02d/s%02d_t%d_cam%d.npy", c+1, s+1, t+1, v+1)
					files[name] = encode(film(stream("film", c, s, t, v), poses, lens, o.Noise))
				}
			}
		}
	}
	return files
}

// camera maps poses to features, and all but hides some directions.
func camera(rng *rand.Rand, features int) *mat.Dense {
	turn := linalg.RandomOrthonormal(rng, poseSize, poseSize)
	turn.Apply(func(_, j int, x float64) float64 { return x * math.Pow(0.9, float64(j)) }, turn)
	return linalg.Mul(turn, linalg.RandomOrthonormal(rng, features, poseSize).T())
}

// perform swings along each row of directions at a pace of its own.
func perform(rng *rand.Rand, directions *mat.Dense, frames int) *mat.Dense {
	n, _ := directions.Dims()
	swings := mat.NewDense(frames, n, nil)
	for j := range n {
		cycles, phase, size := float64(j+1)*(0.8+0.4*rng.Float64()), 2*math.Pi*rng.Float64(), 0.7+0.6*rng.Float64()
		for i := range frames {
			swings.Set(i, j, size*math.Sin(2*math.Pi*cycles*float64(i)/float64(frames)+phase))
		}
	}
	return linalg.Mul(swings, directions)
}

// film adds what only this camera sees, such as a passer-by, and noise.
func film(rng *rand.Rand, poses, lens *mat.Dense, noise float64) *mat.Dense {
	frames, _ := poses.Dims()
	scene := perform(rng, seed.Normal(rng, 2, poseSize), frames)
	scene.Scale(stray*noise, scene)
	scene.Add(scene, poses)
	return perturbed(rng, linalg.Mul(scene, lens), grain*noise)
}

func perturbed(rng *rand.Rand, a *mat.Dense, size float64) *mat.Dense {
	var b mat.Dense
	b.Apply(func(_, _ int, x float64) float64 { return x + size*rng.NormFloat64() }, a)
	return &b
}

// encode rounds the values, so that platforms whose last bits differ still write the same file.
func encode(clip *mat.Dense) []byte {
	raw := clip.RawMatrix()
	for i, x := range raw.Data {
		raw.Data[i] = math.Round(x*1e4) / 1e4
	}
	var file bytes.Buffer
	_ = npy.Write(&file, npy.Floats([]int{raw.Rows, raw.Cols}, raw.Data)) // A buffer takes every write.
	return file.Bytes()
}
