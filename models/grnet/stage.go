package grnet

import (
	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models/internal/lanes"
	"repro/models/internal/sgd"
)

// stageRun takes a batch through a stage and back: one matrix product, and then the other
// operations on each unit, which is one output channel of four samples.
type stageRun struct {
	stage
	product sgd.Matrix
	projMap bool
	parts   int // of the input: 1 if all channels read the same, as in the first stage
	entries int // of one channel of the output

	input, output sgd.Matrix
	mapped        sgd.Matrix // the product times the input, and after backward the gradient by that
	gradient      sgd.Matrix // by the output
	inputGradient sgd.Matrix
	units         []unit // by group of samples, then by channel
	groupsPerTask int
	scratch       parallel.Scratch[unitScratch]
}

// rowsOf returns the rows of a matrix that belong to one part of the input.
func (s *stageRun) rowsOf(m sgd.Matrix, part int) sgd.Matrix {
	return sgd.Rows(m, part*m.Rows/s.parts, m.Rows/s.parts)
}

// part returns one part of a batch, as dimension × (order·samples).
func (s *stageRun) part(batch sgd.Matrix, part int) sgd.Matrix {
	return s.rowsOf(sgd.Shaped(batch.Data, batch.Rows/s.order, s.order*batch.Cols), part)
}

func (s *stageRun) outputs() int { return s.channels / s.merged }

func (s *stageRun) forward(input sgd.Matrix) sgd.Matrix {
	s.input = input
	if len(s.links) == 0 {
		s.mapped = input
	} else {
		sgd.Resize(&s.mapped, s.product.Rows*s.order, input.Cols)
		for part := range s.parts {
			linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, s.rowsOf(s.product, part), s.part(input, part), 0, s.part(s.mapped, part))
		}
	}
	sgd.Resize(&s.output, s.outputs()*s.entries, input.Cols)
	groups := lanes.Groups(input.Cols)
	if missing := groups*s.outputs() - len(s.units); missing > 0 {
		s.units = append(s.units, make([]unit, missing)...)
	}
	// The groups of a channel share cache lines, so they stay on one core unless others would idle.
	s.groupsPerTask = groups
	if s.outputs() < 2*parallel.Workers() {
		s.groupsPerTask = 1
	}
	parallel.Run(s.tasks(), (*stageForward)(s))
	return s.output
}

// backward replaces mapped by the gradient by it.
func (s *stageRun) backward(gradient sgd.Matrix) {
	s.gradient = gradient
	parallel.Run(s.tasks(), (*stageBackward)(s))
}

func (s *stageRun) tasks() int { return s.outputs() * lanes.Groups(s.input.Cols) / s.groupsPerTask }

// eachUnit visits the units of a task, with their places in mapped and in a batch of outputs.
func (s *stageRun) eachUnit(task int, outputs sgd.Matrix, visit func(*unit, *stageRun, lanes.Group, lanes.Group, *unitScratch)) {
	w := s.scratch.Get()
	defer s.scratch.Put(w)
	channel, first := task%s.outputs(), task/s.outputs()*s.groupsPerTask
	for group := first; group < first+s.groupsPerTask; group++ {
		inner := lanes.GroupOf(s.mapped.Data, outputs.Cols, group).From(channel * s.merged * s.rows * s.order)
		outer := lanes.GroupOf(outputs.Data, outputs.Cols, group).From(channel * s.entries)
		visit(&s.units[group*s.outputs()+channel], s, inner, outer, w)
	}
}

type (
	stageForward  stageRun
	stageBackward stageRun
)

func (f *stageForward) Do(task int)  { (*stageRun)(f).eachUnit(task, f.output, (*unit).forward) }
func (b *stageBackward) Do(task int) { (*stageRun)(b).eachUnit(task, b.gradient, (*unit).backward) }
