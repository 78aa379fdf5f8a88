package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// laneStrip is the number of columns of the largest tile, and the most that a ruler can address.
const laneStrip = 5

// ruler addresses evenly spaced Vecs without a register for each.
type ruler struct {
	step, triple reg.Register
}

func newRuler(stride string) ruler {
	r := ruler{vecStride(stride), build.GP64()}
	build.LEAQ(indexed(r.step, r.step, 2), r.triple)
	return r
}

func (r ruler) at(first reg.Register, i int) operand.Mem {
	switch i {
	case 0:
		return at(first, 0)
	case 3:
		return indexed(first, r.triple, 1)
	}
	return indexed(first, r.step, uint8(i))
}

// advance moves an address by count of the strides that an argument gives.
func advance(address operand.Op, stride string, count int) {
	r := integer(stride)
	build.IMUL3Q(operand.U32(count*vecBytes), r, r)
	build.ADDQ(r, address)
}

// inTiles runs body with the largest size while that many are left, and then once with the number that is left.
func inTiles(left reg.Register, largest int, body func(size int, more bool)) {
	consume(left, largest, largest, func() { body(largest, true) })
	for size := largest - 1; size > 0; size-- {
		other := newLabel("other")
		build.CMPQ(left, operand.U8(size))
		build.JNE(other)
		body(size, false)
		place(other)
	}
}

// mul takes c a strip of columns at a time, and each strip in tiles of as many rows as the registers can hold.
func (s share) mul() {
	mostRows := (s.registers - 1) / (laneStrip + 1)
	aRows, bCols := newRuler("aRow"), newRuler("bCol")
	bStrip, cStrip := build.AllocLocal(word), build.AllocLocal(word)
	build.MOVQ(s.address("b"), bStrip)
	build.MOVQ(s.address("c"), cStrip)
	inTiles(integer("cols"), laneStrip, func(cols int, more bool) {
		a, c := s.address("a"), clone(cStrip)
		inTiles(integer("rows"), mostRows, func(rows int, more bool) {
			sums := s.multiplyTile(rows, cols, clone(a), clone(bStrip), aRows, bCols)
			s.storeTile(sums, c)
			if more {
				advance(a, "aRow", rows)
				advance(c, "cRow", rows)
			}
		})
		if more {
			advance(bStrip, "bCol", cols)
			advance(cStrip, "cCol", cols)
		}
	})
}

// multiplyTile consumes the addresses a and b.
func (s share) multiplyTile(rows, cols int, a, b reg.Register, aRows, bCols ruler) [][]reg.VecVirtual {
	sums := make([][]reg.VecVirtual, rows)
	for i := range sums {
		for range cols {
			sums[i] = append(sums[i], s.zero())
		}
	}
	aCol, bRow := vecStride("aCol"), vecStride("bRow")
	repeat(integer("depth"), func() {
		left := make([]reg.VecVirtual, rows)
		for i := range left {
			left[i] = s.load(aRows.at(a, i))
		}
		for j := range cols {
			right := s.load(bCols.at(b, j))
			for i := range left {
				build.VFMADD231PD(left[i], right, sums[i][j])
			}
		}
		build.ADDQ(aCol, a)
		build.ADDQ(bRow, b)
	})
	return sums
}

func (s share) storeTile(sums [][]reg.VecVirtual, c reg.Register) {
	cRow, cCols, store := vecStride("cRow"), newRuler("cCol"), newLabel("store")
	each := func(do func(sum reg.VecVirtual, out operand.Mem)) {
		row := clone(c)
		for i := range sums {
			if i > 0 {
				build.ADDQ(cRow, row)
			}
			for j, sum := range sums[i] {
				do(sum, cCols.at(row, j))
			}
		}
	}
	build.CMPB(argument("add"), operand.U8(0))
	build.JE(store)
	each(func(sum reg.VecVirtual, out operand.Mem) { build.VADDPD(out, sum, sum) })
	place(store)
	each(func(sum reg.VecVirtual, out operand.Mem) { build.VMOVUPD(sum, out) })
}
