package main

import "fmt"

// scenario is a protocol on data of some shape.
type scenario struct {
	name, protocol string
	// metric decides. Default: the task's first.
	metric string
	// The samples are dealt evenly to the subjects, and each subject's in runs of so many clips to recordings.
	samples, subjects, clips int
	// personal says that subjects differ from each other, beyond what their recordings do.
	personal bool
	// gain is the true difference in accuracy.
	gain float64
	// untestable says that reports should refuse a test.
	untestable bool
}

func scenarios() []scenario {
	// On a fixed split, subject 0 has 371 of the samples.
	const fixed, seeds = "type: fixed, test: {subject: 0}", ", repeats: 5"
	list := []scenario{
		{name: "fixed, 2 seeds", protocol: fixed + ", repeats: 2", samples: 1484, subjects: 4, clips: 1},
		{name: "fixed, 5 seeds", protocol: fixed + seeds, samples: 1484, subjects: 4, clips: 1},
		{name: "fixed, 5 seeds, recordings of 10 clips", protocol: fixed + seeds, samples: 1600, subjects: 4, clips: 10},
		{name: "fixed, 5 seeds, by macro F1", protocol: fixed + seeds, metric: "macro-f1", samples: 1484, subjects: 4, clips: 1},
		{name: "random-split, 3 repeats", protocol: "repeats: 3", samples: 120, subjects: 1, clips: 1},
		{name: "random-split, 10 repeats", protocol: "repeats: 10", samples: 120, subjects: 1, clips: 1},
		{name: "random-split, 50 repeats", protocol: "repeats: 50", samples: 120, subjects: 1, clips: 1},
		{name: "random-split, 50 repeats that train on 90%", protocol: "repeats: 50, train: 0.9", samples: 120, subjects: 1, clips: 1},
		{name: "random-split, 20 repeats, recordings of 10 clips", protocol: "repeats: 20", samples: 240, subjects: 1, clips: 10},
		{name: "k-fold", protocol: "type: k-fold", samples: 120, subjects: 1, clips: 1},
		{name: "k-fold, 10 times 10 folds", protocol: "type: k-fold, folds: 10, repeats: 10", samples: 120, subjects: 1, clips: 1},
		{name: "leave-one-out", protocol: "type: leave-one-out", samples: 80, subjects: 1, clips: 1},
		{name: "leave-one-out, recordings of 5 clips", protocol: "type: leave-one-out", samples: 120, subjects: 1, clips: 5},
		{name: "listed, 10 subjects", protocol: "type: listed, tests: [{subject: [0, 1, 2, 3, 4]}, {subject: [0, 2, 4, 6, 8]}, {subject: [5, 6, 7, 8, 9]}]", samples: 200, subjects: 10, clips: 1, personal: true},
	}
	for _, subjects := range []int{2, 3, 5, 10} {
		for _, kind := range []struct {
			name    string
			repeats int
		}{{"leave-one-out", 5}, {"random-split", 30}} {
			list = append(list, scenario{
				name:     fmt.Sprintf("%s by %d subjects, %d repeats", kind.name, subjects, kind.repeats),
				protocol: fmt.Sprintf("type: %s, by: subject, repeats: %d", kind.name, kind.repeats),
				samples:  20 * subjects, subjects: subjects, clips: 1, personal: true, untestable: subjects == 2,
			})
		}
	}
	for _, share := range []float64{0.5, 0.8, 0.9, 0.97} {
		list = append(list, scenario{
			name:     fmt.Sprintf("clustering, 20 subsamples of %g%%", 100*share),
			protocol: fmt.Sprintf("type: clustering, repeats: 20, subsample: %g", share), samples: 160, subjects: 1, clips: 1, untestable: share > 0.9,
		})
	}
	return append(list,
		scenario{name: "clustering, 20 subsamples of 90%, by NMI", protocol: "type: clustering, repeats: 20, subsample: 0.9", metric: "nmi", samples: 160, subjects: 1, clips: 1},
		scenario{name: "verification, fixed, 3 seeds", protocol: "type: verification, false_accept: 0.1, test: {half: 0}, repeats: 3", samples: 120, subjects: 30, clips: 1},
		scenario{name: "verification, 10 repeats", protocol: "type: verification, false_accept: 0.1, repeats: 10", samples: 64, subjects: 16, clips: 1},
		scenario{name: "ten points better on 371 clips, 5 seeds", protocol: fixed + seeds, samples: 1484, subjects: 4, clips: 1, gain: 0.1},
	)
}
