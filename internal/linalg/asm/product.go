package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panelCols is the width of a packed panel.
const panelCols = 8

// tileOf returns the rows and vectors of the largest tile, whose sums fill three quarters of the registers.
func tileOf(s isa) (rows, vectors int) {
	if s == avx512 {
		return 8, 3
	}
	return 6, 2
}

// rowsFrom returns the addresses of count rows, and the registers that they start from.
func rowsFrom(first, stride reg.Register, count int) (rows []operand.Mem, cursors []reg.Register) {
	for i := 0; i < count; i += 3 {
		cursor := build.GP64()
		if i == 0 {
			build.MOVQ(first, cursor)
		} else {
			build.LEAQ(rows[i-1], cursor)
			build.ADDQ(stride, cursor)
		}
		cursors = append(cursors, cursor)
		rows = append(rows, at(cursor, 0), indexed(cursor, stride, 1), indexed(cursor, stride, 2))
	}
	return rows[:count], cursors
}

// strip has a version for each number of rows. Each runs whole tiles, and then one of the width that is left.
func strip(s isa) {
	function("strip"+s.name, "(a *float64, aRow, aStep int, b *float64, bStep, bPanel int, c *float64, cRow, rows, cols, depth int, alpha, beta float64, ahead *float64, aheadRow int)")
	t := tiler{
		isa:  s,
		aRow: byteStride("aRow"), aStep: byteStride("aStep"),
		b: integer("b"), bStep: byteStride("bStep"), bPanel: byteStride("bPanel"),
		c: integer("c"), ahead: integer("ahead"),
	}
	cols, done := integer("cols"), newLabel("done")
	mostRows, mostVectors := tileOf(s)
	width := mostVectors * s.lanes
	for rows := mostRows; rows > 0; rows-- {
		fewer := newLabel("fewer")
		build.CMPQ(argument("rows"), operand.U8(rows))
		build.JNE(fewer)
		consume(cols, width, width, func() {
			t.tile(rows, mostVectors, nil)
			for range width / panelCols {
				build.ADDQ(t.bPanel, t.b)
			}
			build.ADDQ(operand.U32(word*width), t.c)
			build.ADDQ(byteStride("aheadRow"), t.ahead)
		})
		for vectors := mostVectors; vectors > 0; vectors-- {
			narrower := newLabel("narrower")
			build.CMPQ(cols, operand.U8((vectors-1)*s.lanes))
			build.JLE(narrower)
			t.tile(rows, vectors, s.lanesBelow(cols, vectors-1))
			build.JMP(done)
			place(narrower)
		}
		build.JMP(done)
		place(fewer)
	}
	place(done)
	finish()
}

type tiler struct {
	isa
	aRow, aStep, b, bStep, bPanel, c, ahead reg.Register
}

// tile computes rows × vectors registers of the product. The mask applies to the last vector.
func (t tiler) tile(rows, vectors int, last mask) {
	masks := make([]mask, vectors)
	masks[vectors-1] = last
	sums := make([][]reg.VecVirtual, rows)
	outputs, _ := rowsFrom(t.c, byteStride("cRow"), rows)
	for i := range sums {
		for end := vectors * t.bytes(); end > 0; end -= cacheLine {
			build.PREFETCHT0(outputs[i].Offset(end - word))
		}
		for range vectors {
			sums[i] = append(sums[i], t.zero())
		}
	}

	inputs, cursors := rowsFrom(integer("a"), t.aRow, rows)
	b := clone(t.b)
	step := func() {
		right := make([]reg.VecVirtual, vectors)
		for j := range right {
			from := at(b, j*t.bytes())
			if panel := j * t.lanes / panelCols; panel > 0 {
				from = indexed(b, t.bPanel, uint8(panel))
			}
			right[j] = t.loadSome(from, masks[j])
		}
		for i, input := range inputs {
			left := t.broadcast(input)
			for j := range right {
				build.VFMADD231PD(left, right[j], sums[i][j])
			}
		}
		build.ADDQ(t.bStep, b)
		for _, cursor := range cursors {
			build.ADDQ(t.aStep, cursor)
		}
	}
	depth := integer("depth")
	steps := func(count int) {
		consume(depth, count, count, func() {
			if last == nil {
				build.PREFETCHT1(indexed(t.ahead, depth, word).Offset(-word))
			}
			for range count {
				step()
			}
		})
	}
	if t.isa == avx2 && rows*vectors >= 10 && last == nil { // a step of AVX-512 is long enough by itself
		steps(4)
	}
	steps(1)

	outputs, _ = rowsFrom(t.c, byteStride("cRow"), rows)
	each := func(do func(sum reg.VecVirtual, output operand.Mem, m mask)) {
		for i := range sums {
			for j, sum := range sums[i] {
				do(sum, outputs[i].Offset(j*t.bytes()), masks[j])
			}
		}
	}
	alpha := t.broadcast(argument("alpha"))
	each(func(sum reg.VecVirtual, _ operand.Mem, _ mask) { build.VMULPD(alpha, sum, sum) })
	store, betaBits := newLabel("store"), build.GP64()
	build.MOVQ(argument("beta"), betaBits)
	build.ADDQ(betaBits, betaBits) // drops the sign, so that −0 counts as 0
	build.JZ(store)
	beta := t.broadcast(argument("beta"))
	each(func(sum reg.VecVirtual, output operand.Mem, m mask) {
		build.VFMADD231PD(beta, t.loadSome(output, m), sum)
	})
	place(store)
	each(t.storeSome)
}
