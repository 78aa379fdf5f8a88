package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These kernels wait for memory, so AVX2 serves all machines.

// packRows reads the source a row at a time, which the hardware prefetcher follows.
func packRows() {
	function("packRowsAVX", "(dst, src *float64, stride, depth, cols, width int)")
	dst, src, stride := integer("dst"), integer("src"), byteStride("stride")
	advance, width, panel := byteStride("width"), integer("width"), integer("depth")
	build.IMUL3Q(operand.U8(word*panelCols), panel, panel)
	repeat(integer("depth"), func() {
		from, to, left := clone(src), clone(dst), integer("cols")
		panels := func(need int, read func(j int) reg.VecVirtual) {
			loop, done := newLabel("panel"), newLabel("done")
			place(loop)
			build.CMPQ(left, operand.U8(need))
			build.JL(done)
			build.PREFETCHT0(indexed(from, stride, 4))
			for j := range 2 {
				build.VMOVUPD(read(j), at(to, j*vector))
			}
			build.ADDQ(advance, from)
			build.ADDQ(panel, to)
			build.SUBQ(width, left)
			build.JMP(loop)
			place(done)
		}
		panels(panelCols, func(j int) reg.VecVirtual { return avx2.load(at(from, j*vector)) })
		panels(1, func(j int) reg.VecVirtual { return avx2.loadSome(at(from, j*vector), avx2.lanesBelow(left, j)) })
		build.ADDQ(stride, src)
		build.ADDQ(operand.U8(word*panelCols), dst)
	})
	finish()
}

// packColumns transposes a panel's width of rows, two entries of each at a time. The rows are too
// short for the hardware prefetcher, so with each cache line it asks for one of the next panel's.
func packColumns() {
	function("packColumnsAVX", "(dst, src *float64, stride, pairs int)")
	dst, stride, pairs, ahead := integer("dst"), byteStride("stride"), integer("pairs"), integer("stride")
	rows, cursors := rowsFrom(integer("src"), stride, panelCols)
	build.IMUL3Q(operand.U8(word*panelCols), ahead, ahead)
	build.ADDQ(cursors[0], ahead)
	nextRows, nextCursors := rowsFrom(ahead, stride, panelCols)
	for _, count := range []int{cacheLine / pairBytes, 1} {
		consume(pairs, count, count, func() {
			for _, row := range nextRows {
				build.PREFETCHT0(row)
			}
			for pair := range count {
				for j := range 2 {
					for i, out := range transposePair(rows[j*lanes:], pair*pairBytes) {
						build.VMOVUPD(out, at(dst, (4*pair+2*i+j)*vector))
					}
				}
			}
			build.ADDQ(operand.U32(4*count*vector), dst)
			for _, cursor := range slices.Concat(cursors, nextCursors) {
				build.ADDQ(operand.U8(count*pairBytes), cursor)
			}
		})
	}
	finish()
}

const pairBytes = 2 * word

// transposePair reads two entries of each of four rows, and returns them as two columns.
func transposePair(rows []operand.Mem, offset int) [2]reg.VecVirtual {
	join := func(low, high operand.Mem) reg.VecVirtual {
		v := build.YMM()
		build.VBROADCASTF128(low.Offset(offset), v)
		build.VINSERTF128(operand.U8(1), high.Offset(offset), v, v)
		return v
	}
	even, odd, first := join(rows[0], rows[2]), join(rows[1], rows[3]), build.YMM()
	build.VUNPCKLPD(odd, even, first)
	build.VUNPCKHPD(odd, even, odd)
	return [2]reg.VecVirtual{first, odd}
}

// setQuad reads a quad: a vector of factors, and then a slice for each.
func setQuad() {
	function("setQuadAVX", "(dst *float64, stride int, q *float64, rows int)")
	const sliceBytes = 3 * word
	dst, stride, q, left, index := integer("dst"), byteStride("stride"), integer("q"), integer("rows"), build.GP64()
	factors, sources := avx2.load(at(q, 0)), make([]operand.Mem, lanes)
	for i := range sources {
		sources[i] = indexed(clone(at(q, vector+i*sliceBytes)), index, 1)
	}
	write := func(v reg.VecVirtual) {
		build.VMOVUPD(avx2.times(v, factors), at(dst, 0))
		build.ADDQ(stride, dst)
	}
	build.XORQ(index, index)
	consume(left, 2, 2, func() {
		for _, v := range transposePair(sources, 0) {
			write(v)
		}
		build.ADDQ(operand.U8(pairBytes), index)
	})
	consume(left, 1, 1, func() {
		v := avx2.broadcast(sources[0])
		for i := 1; i < lanes; i++ {
			build.VBLENDPD(operand.U8(1<<i), avx2.broadcast(sources[i]), v, v)
		}
		write(v)
	})
	finish()
}
