// Package nearest holds the baselines that learn nothing: they give a sample the label
// of the most similar training sample.
package nearest

import "repro/models"

// Types returns nearest-subspace and mean-cosine, and vgg-deep-face, which is mean-cosine under the name of a row of GrNet's Table 1.
func Types() []models.Type {
	return []models.Type{
		{
			Name:    "nearest-subspace",
			Summary: "Nearest neighbour by projection distance, summed over the views",
			New:     func() models.Model { return &Subspace{} },
		},
		{
			Name:    "mean-cosine",
			Summary: "Nearest neighbour by the cosine of mean frames",
			New:     func() models.Model { return &MeanCosine{} },
		},
		{
			Name:    "vgg-deep-face",
			Summary: "Our reading of VGGDeepFace (Parkhi et al. 2015): mean-cosine, on the descriptors of a network that you bring",
			Differs: "it is our reading of VGGDeepFace: the cosine of mean descriptors, from the user's own weights",
			New:     func() models.Model { return &MeanCosine{} },
		},
	}
}
