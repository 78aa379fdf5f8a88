package metrics

import (
	"math"
	"slices"
)

// bestMatching pairs rows with columns one to one so that the total weight is greatest.
// It returns each row's column, or −1 for rows left over.
func bestMatching(weights [][]float64) []int {
	rows, cols := len(weights), len(weights[0])
	if rows > cols {
		return assign(cols, rows, func(j, i int) float64 { return -weights[i][j] })
	}
	columnOf := slices.Repeat([]int{-1}, rows)
	for j, i := range assign(rows, cols, func(i, j int) float64 { return -weights[i][j] }) {
		if i >= 0 {
			columnOf[i] = j
		}
	}
	return columnOf
}

// assign gives each of the jobs its own worker at the least total cost, by the Hungarian
// method in O(jobs²·workers). It returns each worker's job, or −1. It needs jobs ≤ workers.
func assign(jobs, workers int, cost func(job, worker int) float64) []int {
	// An extra worker holds each new job while the cheapest chain of swaps is found for it.
	start := workers
	jobOf := slices.Repeat([]int{-1}, workers+1)
	jobPrice, workerPrice := make([]float64, jobs), make([]float64, workers+1)
	for job := range jobs {
		jobOf[start] = job
		slack := slices.Repeat([]float64{math.Inf(1)}, workers+1)
		previous := make([]int, workers+1)
		reached := make([]bool, workers+1)
		current := start
		for jobOf[current] >= 0 {
			reached[current] = true
			held, nearest := jobOf[current], -1
			for w := range workers {
				if reached[w] {
					continue
				}
				if reduced := cost(held, w) - jobPrice[held] - workerPrice[w]; reduced < slack[w] {
					slack[w], previous[w] = reduced, current
				}
				if nearest < 0 || slack[w] < slack[nearest] {
					nearest = w
				}
			}
			step := slack[nearest]
			for w := range workers + 1 {
				if reached[w] {
					jobPrice[jobOf[w]] += step
					workerPrice[w] -= step
				} else {
					slack[w] -= step
				}
			}
			current = nearest
		}
		for ; current != start; current = previous[current] {
			jobOf[current] = jobOf[previous[current]]
		}
	}
	return jobOf[:workers]
}
