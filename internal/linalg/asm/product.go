package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile of 6×8 fills 12 of the 16 vector registers with sums.
const (
	tileRows = 6
	tileCols = 2 * lanes
)

// maskTable holds a tile's width of set words and then as many clear ones.
func maskTable() operand.Mem {
	table := build.GLOBL("masks", build.RODATA|build.NOPTR)
	for i := range 2 * tileCols {
		if i < tileCols {
			build.DATA(word*i, operand.I64(-1))
		} else {
			build.DATA(word*i, operand.I64(0))
		}
	}
	return table
}

// maskFor returns the address of a tile's width of words, of which the first count are set.
func maskFor(masks operand.Mem, count reg.Register) operand.Mem {
	address, back := build.GP64(), clone(count)
	build.LEAQ(masks.Offset(word*tileCols), address)
	build.NEGQ(back)
	build.LEAQ(indexed(address, back, word), address)
	return at(address, 0)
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

// strip has a version for each number of rows. Each runs whole tiles and then a masked one.
func strip(masks operand.Mem) {
	function("stripAVX", "(a *float64, aRow, aStep int, b *float64, bStep, bPanel int, c *float64, cRow, rows, cols, depth int, alpha, beta float64)")
	t := tiler{
		aRow: byteStride("aRow"), aStep: byteStride("aStep"),
		b: integer("b"), bStep: byteStride("bStep"),
		c: integer("c"), cRow: byteStride("cRow"),
	}
	cols, done := integer("cols"), newLabel("done")
	for rows := tileRows; rows > 0; rows-- {
		fewer, narrow := newLabel("fewer"), newLabel("narrow")
		build.CMPQ(argument("rows"), operand.U8(rows))
		build.JNE(fewer)
		consume(cols, tileCols, tileCols, func() {
			t.tile(rows, 2, nil)
			build.ADDQ(byteStride("bPanel"), t.b)
			build.ADDQ(operand.U8(word*tileCols), t.c)
		})
		build.TESTQ(cols, cols)
		build.JZ(done)
		mask := maskFor(masks, cols)
		build.CMPQ(cols, operand.U8(lanes))
		build.JLE(narrow)
		t.tile(rows, 2, load(mask.Offset(vector)))
		build.JMP(done)
		place(narrow)
		t.tile(rows, 1, load(mask))
		build.JMP(done)
		place(fewer)
	}
	place(done)
	finish()
}

type tiler struct {
	aRow, aStep, b, bStep, c, cRow reg.Register
}

// tile computes rows × vectors registers of the product. The mask, if any, applies to the last vector.
func (t tiler) tile(rows, vectors int, mask reg.VecVirtual) {
	move := func(from, to operand.Op, j int) {
		if mask != nil && j == vectors-1 {
			build.VMASKMOVPD(from, mask, to)
		} else {
			build.VMOVUPD(from, to)
		}
	}
	sums := make([][]reg.VecVirtual, rows)
	outputs, _ := rowsFrom(t.c, t.cRow, rows)
	for i := range sums {
		build.PREFETCHT0(outputs[i].Offset(vectors*vector - word))
		for range vectors {
			sums[i] = append(sums[i], zero())
		}
	}

	inputs, cursors := rowsFrom(integer("a"), t.aRow, rows)
	b := clone(t.b)
	step := func() {
		right := make([]reg.VecVirtual, vectors)
		for j := range right {
			right[j] = build.YMM()
			move(at(b, j*vector), right[j], j)
		}
		for i, input := range inputs {
			left := broadcast(input)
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
	if rows >= tileRows-1 && mask == nil {
		const unroll = 4
		consume(depth, unroll, unroll, func() {
			for range unroll {
				step()
			}
		})
	}
	consume(depth, 1, 1, step)

	outputs, _ = rowsFrom(t.c, t.cRow, rows)
	each := func(do func(sum reg.VecVirtual, output operand.Mem, j int)) {
		for i := range sums {
			for j, sum := range sums[i] {
				do(sum, outputs[i].Offset(j*vector), j)
			}
		}
	}
	alpha := broadcast(argument("alpha"))
	each(func(sum reg.VecVirtual, _ operand.Mem, _ int) { build.VMULPD(alpha, sum, sum) })
	store, betaBits := newLabel("store"), build.GP64()
	build.MOVQ(argument("beta"), betaBits)
	build.ADDQ(betaBits, betaBits) // drops the sign, so that −0 counts as 0
	build.JZ(store)
	beta := broadcast(argument("beta"))
	each(func(sum reg.VecVirtual, output operand.Mem, j int) {
		old := build.YMM()
		move(output, old, j)
		build.VFMADD231PD(beta, old, sum)
	})
	place(store)
	each(func(sum reg.VecVirtual, output operand.Mem, j int) { move(sum, output, j) })
}

// packRows reads the source a row at a time, which the hardware prefetcher follows.
func packRows(masks operand.Mem) {
	function("packRowsAVX", "(dst, src *float64, stride, depth, cols, width int)")
	dst, src, stride := integer("dst"), integer("src"), byteStride("stride")
	advance, width, panel := byteStride("width"), integer("width"), integer("depth")
	build.IMUL3Q(operand.U8(word*tileCols), panel, panel)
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
		panels(tileCols, func(j int) reg.VecVirtual { return load(at(from, j*vector)) })
		panels(1, func(j int) reg.VecVirtual {
			v := load(maskFor(masks, left).Offset(j * vector))
			build.VMASKMOVPD(at(from, j*vector), v, v)
			return v
		})
		build.ADDQ(stride, src)
		build.ADDQ(operand.U8(word*tileCols), dst)
	})
	finish()
}

// packColumns transposes a tile's width of rows, two entries of each at a time.
func packColumns() {
	function("packColumnsAVX", "(dst, src *float64, stride, pairs int)")
	dst := integer("dst")
	rows, cursors := rowsFrom(integer("src"), byteStride("stride"), tileCols)
	join := func(low, high operand.Mem) reg.VecVirtual {
		v := build.YMM()
		build.VMOVUPD(low, v.AsX())
		build.VINSERTF128(operand.U8(1), high, v, v)
		return v
	}
	repeat(integer("pairs"), func() {
		for j := range 2 {
			r := rows[j*lanes:]
			even, odd, out := join(r[0], r[2]), join(r[1], r[3]), build.YMM()
			build.VUNPCKLPD(odd, even, out)
			build.VMOVUPD(out, at(dst, j*vector))
			build.VUNPCKHPD(odd, even, out)
			build.VMOVUPD(out, at(dst, (2+j)*vector))
		}
		build.ADDQ(operand.U32(4*vector), dst)
		for _, cursor := range cursors {
			build.ADDQ(operand.U8(2*word), cursor)
		}
	})
	finish()
}
