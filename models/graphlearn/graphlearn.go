// Package graphlearn clusters multi-view samples by learning one graph whose connected
// components are the clusters. Its two methods, by Zhan and others, start from the same
// graph of each view. Neither uses k-means, so their results do not depend on the seed.
package graphlearn

import (
	"context"
	"fmt"
	"slices"

	"repro/models"
	"repro/models/internal/graph"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// Types returns mvgl and mcgc.
func Types() []models.Type {
	return []models.Type{
		{
			Name:    "mvgl",
			Summary: "Graph learning for multiview clustering (Zhan and others)",
			New:     func() models.Model { return NewMVGL() },
		},
		{
			Name:    "mcgc",
			Summary: "Multiview consensus graph clustering (Zhan and others)",
			New:     func() models.Model { return NewMCGC() },
		},
	}
}

// method is what MVGL and MCGC differ in: how the views' graphs become one symmetric graph.
type method interface {
	models.Model
	fuse(ctx context.Context, views []graph.Sparse, clusters int, report *solver.Report) (graph.Sparse, error)
}

type outcome struct {
	fused  graph.Sparse
	labels []int
	report solver.Report
}

func (o ViewGraphs) cluster(ctx context.Context, m method, env models.Env, samples models.Samples, clusters int) ([]int, error) {
	if err := input.Clustering(ctx, m, samples, clusters); err != nil {
		return nil, err
	}
	stage := fmt.Sprintf("%#v of %s into %d", m, samples.Form, clusters)
	out, err := models.Share(ctx, samples.Key(), stage, func() (*outcome, int64, error) {
		out := new(outcome)
		views, err := o.graphs(ctx, samples, clusters, &out.report)
		if err != nil {
			return nil, 0, err
		}
		if out.fused, err = m.fuse(ctx, views, clusters, &out.report); err != nil {
			return nil, 0, err
		}
		var found int
		if out.labels, found = out.fused.Components(); found != clusters {
			out.report.Notef("the learned graph has %d components, not %d; try other values of neighbours and local", found, clusters)
		}
		return out, out.fused.Bytes(), nil
	})
	if err != nil {
		return nil, err
	}
	out.report.Tell(env)
	env.Watch().Affinity(out.fused.Dense)
	return slices.Clone(out.labels), nil
}
