// Package classic holds the two clustering methods that every comparison starts with: k-means and
// spectral clustering. Each reads all views, or the one that it is given.
//
// The zero value of each model holds its defaults.
package classic

import "repro/models"

// Types returns kmeans and spectral.
func Types() []models.Type {
	return []models.Type{{
		Name:    "kmeans",
		Summary: "k-means on the views side by side; on subspaces, under the projection distance",
		New:     func() models.Model { return &KMeans{} },
	}, {
		Name:    "spectral",
		Summary: "Spectral clustering of the mean of the views' graphs (Ng, Jordan and Weiss, 2001)",
		New:     func() models.Model { return &Spectral{Graph: Neighbours} },
	}}
}
