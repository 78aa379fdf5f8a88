package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A turn is a Vec of cosines and then one of sines.
const turnBytes = 2 * vecBytes

// rotate works on four columns, and carries the row that two neighbouring turns share in registers.
func (s share) rotate() {
	row, step, turn := s.address("lastRow"), vecStride("rowStep"), s.address("lastTurn")
	var carried [4]reg.VecVirtual
	for j := range carried {
		carried[j] = s.load(at(row, j*vecBytes))
	}
	repeat(integer("count"), func() {
		cos, sin := s.load(at(turn, 0)), s.load(at(turn, vecBytes))
		build.SUBQ(step, row)
		for j, y := range carried {
			x := s.load(at(row, j*vecBytes))
			lower := s.times(x, sin)
			build.VFMADD231PD(y, cos, lower)
			build.VFNMADD213PD(s.times(x, cos), sin, y)
			build.VMOVUPD(lower, indexed(row, step, 1).Offset(j*vecBytes))
		}
		build.SUBQ(operand.U32(turnBytes), turn)
	})
	for j, v := range carried {
		build.VMOVUPD(v, at(row, j*vecBytes))
	}
}

// chase computes a step in every lane, and keeps it in those whose block holds the row.
func (s share) chase() {
	state, diagonal, below, turn := s.address("state"), s.address("lastDiagonal"), s.address("lastBelow"), s.address("lastTurn")
	const lowAt, highAt, shiftAt, carriedAt = 0, vecBytes, 2 * vecBytes, 3 * vecBytes
	var carried [3]reg.VecVirtual
	for i := range carried {
		carried[i] = s.load(at(state, carriedAt+i*vecBytes))
	}
	pivot, lastCos, lastSin := carried[0], carried[1], carried[2]
	row, one := s.broadcast(argument("row")), s.broadcast(argument("one"))
	repeat(integer("count"), func() {
		build.VSUBPD(one, row, row)
		within := s.both(s.compare(s.load(at(state, lowAt)), lessOrEqual, row), s.compare(row, lessThan, s.load(at(state, highAt))))
		set := func(to operand.Mem, v reg.VecVirtual) { build.VMOVUPD(s.choose(within, v, s.load(to)), to) }

		// Idle lanes get a harmless number, since their own may be so small as to slow all down.
		off, on := s.choose(within, s.load(at(below, -vecBytes)), one), s.load(at(diagonal, -vecBytes))
		build.VSUBPD(at(state, shiftAt), on, on)
		g, h, r := s.times(lastCos, off), s.times(lastCos, pivot), s.times(off, off)
		build.VFMADD231PD(pivot, pivot, r)
		build.VSQRTPD(r, r)
		cos, sin := s.register(), s.register()
		build.VDIVPD(r, pivot, cos)
		build.VDIVPD(r, off, sin)
		set(at(below, 0), s.times(lastSin, r))

		mixed := s.times(cos, g)
		build.VFMADD231PD(sin, on, mixed)
		build.VFMADD231PD(sin, mixed, h)
		build.VADDPD(at(state, shiftAt), h, h)
		set(at(diagonal, 0), h)

		next := s.times(cos, on)
		build.VFNMADD231PD(sin, g, next)
		for i, v := range []reg.VecVirtual{next, cos, sin} {
			build.VMOVAPD(s.choose(within, v, carried[i]), carried[i])
		}
		build.VMOVUPD(s.choose(within, cos, one), at(turn, 0))
		build.VMOVUPD(s.choose(within, sin, s.zero()), at(turn, vecBytes))
		build.SUBQ(operand.U8(vecBytes), diagonal)
		build.SUBQ(operand.U8(vecBytes), below)
		build.SUBQ(operand.U32(turnBytes), turn)
	})
	for i, v := range carried {
		build.VMOVUPD(v, at(state, carriedAt+i*vecBytes))
	}
}
