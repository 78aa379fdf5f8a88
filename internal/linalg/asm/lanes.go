package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels of package lanes. Every count must be at least 1.

// A Vec has the width of an AVX-512 register.
const (
	vecLanes = 8
	vecBytes = word * vecLanes
)

func laneKernels() {
	const runParameters = "x *float64, rowStep, colStep, rows, cols, taper int, runs *float64, step, lanes int, factor float64"
	laneKernel("mul", "c, a, b *float64, cRow, cCol, aRow, aCol, bRow, bCol, rows, cols, depth int, add bool", share.mul)
	laneKernel("dot", "sum, x, y *float64, count int", share.dot)
	laneKernel("subtract", "y, factor, x *float64, count int", share.subtract)
	laneKernel("scale", "y, factor, x *float64, count int", share.scale)
	laneKernel("load", runParameters, share.gather)
	laneKernel("store", runParameters, share.scatter)
	laneKernel("rotate", "lastRow *float64, rowStep int, lastTurn *float64, count int", share.rotate)
	laneKernel("chase", "state, lastDiagonal, lastBelow, lastTurn *float64, count int, row, one float64", share.chase)
}

// share is the lanes of each Vec that one register holds. Lanes never mix, so the
// bits are the same whether a kernel runs once on all of them, or on each half in turn.
type share struct {
	isa
	index int
}

func laneKernel(name, parameters string, body func(share)) {
	function(name+"AVX", "("+parameters+", wide bool)")
	build.Pragma("noescape")
	build.Doc(name + "AVX is " + name + "Go in assembly.")
	narrow := newLabel("narrow")
	build.CMPB(argument("wide"), operand.U8(0))
	build.JE(narrow)
	body(share{avx512, 0})
	finish()
	place(narrow)
	body(share{avx2, 0})
	body(share{avx2, 1})
	finish()
}

// address loads a pointer argument, and moves it to the share's first lane.
func (s share) address(name string) reg.Register {
	r := integer(name)
	if s.index > 0 {
		build.ADDQ(operand.U8(s.index*s.bytes()), r)
	}
	return r
}

// vecStride loads an argument that counts Vecs, as a number of bytes.
func vecStride(name string) reg.Register {
	r := integer(name)
	build.SHLQ(operand.U8(6), r)
	return r
}

// eachPair visits the Vecs of the arguments x and y, one for each way at a time while they last.
func (s share) eachPair(visit func(way int, x, y operand.Mem)) {
	x, y, count := s.address("x"), s.address("y"), integer("count")
	for _, width := range []int{ways, 1} {
		consume(count, width, width, func() {
			for way := range width {
				visit(way, at(x, way*vecBytes), at(y, way*vecBytes))
			}
			build.ADDQ(operand.U32(width*vecBytes), x)
			build.ADDQ(operand.U32(width*vecBytes), y)
		})
	}
}

func (s share) dot() {
	sum := s.newAccumulator()
	s.eachPair(func(way int, x, y operand.Mem) { build.VFMADD231PD(y, s.load(x), sum[way]) })
	build.VMOVUPD(sum.join(), at(s.address("sum"), 0))
}

func (s share) subtract() {
	factor := s.load(at(s.address("factor"), 0))
	s.eachPair(func(_ int, x, y operand.Mem) {
		v := s.load(y)
		build.VFNMADD231PD(x, factor, v)
		build.VMOVUPD(v, y)
	})
}

func (s share) scale() {
	factor := s.load(at(s.address("factor"), 0))
	s.eachPair(func(_ int, x, y operand.Mem) { build.VMOVUPD(s.times(x, factor), y) })
}

type scaler func(reg.VecVirtual) reg.VecVirtual

// eachRun visits the Vecs of x, row by row, and the runs of numbers that they stand for. Each row is taper
// entries shorter than the last, and all but its first get the factor. Runs that end within the share are masked.
func (s share) eachRun(visit func(x, run operand.Mem, scaled scaler, m mask)) {
	x, runs, step, lanes, cols := s.address("x"), s.address("runs"), byteStride("step"), integer("lanes"), integer("cols")
	rowStep, colStep, ahead := vecStride("rowStep"), vecStride("colStep"), clone(step)
	// The end of a later run, whose start the group before this one will have fetched.
	build.SHLQ(operand.U8(4), ahead)
	build.ADDQ(operand.U8(vecBytes-word), ahead)
	factor, partial, done := s.broadcast(argument("factor")), newLabel("partial"), newLabel("done")
	loop := func(m mask) {
		repeat(integer("rows"), func() {
			entry, left := clone(x), clone(cols)
			next := func(scaled scaler) {
				build.PREFETCHT0(indexed(runs, ahead, 1))
				visit(at(entry, 0), at(runs, 0), scaled, m)
				build.ADDQ(colStep, entry)
				build.ADDQ(step, runs)
			}
			next(func(v reg.VecVirtual) reg.VecVirtual { return v })
			consume(left, 2, 1, func() { next(func(v reg.VecVirtual) reg.VecVirtual { return s.times(v, factor) }) })
			build.ADDQ(rowStep, x)
			build.SUBQ(argument("taper"), cols)
		})
	}
	build.CMPQ(lanes, operand.U8((s.index+1)*s.lanes))
	build.JL(partial)
	loop(nil)
	build.JMP(done)
	place(partial)
	loop(s.lanesBelow(lanes, s.index))
	place(done)
}

func (s share) gather() {
	lanes := integer("lanes")
	s.eachRun(func(x, run operand.Mem, scaled scaler, m mask) {
		v := s.loadSome(run, m)
		if m != nil {
			v = s.choose(m, v, s.broadcast(run.Idx(lanes, word).Offset(-word-s.index*s.bytes())))
		}
		build.VMOVUPD(scaled(v), x)
	})
}

func (s share) scatter() {
	s.eachRun(func(x, run operand.Mem, scaled scaler, m mask) { s.storeSome(scaled(s.load(x)), run, m) })
}
