// Package nearest holds the baselines that learn nothing: they give a sample the label
// of the most similar training sample.
package nearest

import "repro/models"

// Types returns nearest-subspace and mean-cosine.
func Types() []models.Type {
	return []models.Type{
		{
			Name:    "nearest-subspace",
			Summary: "Nearest neighbour by projection distance, summed over the views",
			New:     func() models.Model { return &Subspace{} },
		},
		{
			Name:    "mean-cosine",
			Summary: "Nearest neighbour by the cosine of mean frames: how VGGDeepFace compares descriptors, without its network",
			New:     func() models.Model { return &MeanCosine{} },
		},
	}
}
