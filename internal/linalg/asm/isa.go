package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is a set of vector instructions. A kernel that is written with its methods serves every set.
type isa struct {
	name      string
	lanes     int // float64s in a vector
	registers int
}

var (
	avx2   = isa{"AVX2", 4, 16}
	avx512 = isa{"AVX512", 8, 32}
)

func (s isa) bytes() int { return word * s.lanes }

func (s isa) register() reg.VecVirtual {
	if s == avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

func (s isa) zero() reg.VecVirtual {
	v := s.register()
	build.VXORPD(v, v, v)
	return v
}

func (s isa) broadcast(from operand.Op) reg.VecVirtual {
	v := s.register()
	build.VBROADCASTSD(from, v)
	return v
}

func (s isa) load(from operand.Mem) reg.VecVirtual { return s.loadSome(from, nil) }

// times returns x·y in a new register.
func (s isa) times(x operand.Op, y reg.VecVirtual) reg.VecVirtual {
	v := s.register()
	build.VMULPD(x, y, v)
	return v
}

// mask selects lanes. A nil one selects all.
type mask reg.Register

// lanesBelow returns the mask for one of the vectors of a row that has count entries.
// The row must end within a panel's width of the vector's start.
func (s isa) lanesBelow(count reg.Register, vector int) mask {
	address, back := build.GP64(), clone(count)
	build.LEAQ(maskTable.Offset(word*panelCols), address)
	build.NEGQ(back)
	words := s.load(indexed(address, back, word).Offset(vector * s.bytes()))
	if s == avx2 {
		return words
	}
	bits := build.K()
	build.VPMOVQ2M(words, bits)
	return bits
}

// loadSome touches only the selected lanes of memory, and leaves zero in the others.
func (s isa) loadSome(from operand.Mem, m mask) reg.VecVirtual {
	v := s.register()
	switch {
	case m == nil:
		build.VMOVUPD(from, v)
	case s == avx512:
		build.VMOVUPD_Z(from, m, v)
	default:
		build.VMASKMOVPD(from, m, v)
	}
	return v
}

func (s isa) storeSome(v reg.VecVirtual, to operand.Mem, m mask) {
	switch {
	case m == nil:
		build.VMOVUPD(v, to)
	case s == avx512:
		build.VMOVUPD(v, m, to)
	default:
		build.VMASKMOVPD(v, m, to)
	}
}

// The predicates of compare.
const (
	lessThan    = 1
	lessOrEqual = 2
)

// compare selects the lanes in which x and y meet the predicate.
func (s isa) compare(x reg.VecVirtual, predicate uint8, y reg.VecVirtual) mask {
	var m reg.Register = build.YMM()
	if s == avx512 {
		m = build.K()
	}
	build.VCMPPD(operand.U8(predicate), y, x, m)
	return m
}

func (s isa) both(a, b mask) mask {
	if s == avx512 {
		build.KANDB(a, b, b)
	} else {
		build.VANDPD(a, b, b)
	}
	return b
}

// choose returns the selected lanes of yes, and the others of no.
func (s isa) choose(m mask, yes, no reg.VecVirtual) reg.VecVirtual {
	v := s.register()
	if s == avx512 {
		build.VBLENDMPD(yes, no, m, v)
	} else {
		build.VBLENDVPD(m, yes, no, v)
	}
	return v
}

// maskTable holds a panel's width of set words, and then as many clear ones.
var maskTable operand.Mem

func defineMaskTable() {
	maskTable = build.GLOBL("masks", build.RODATA|build.NOPTR)
	for i := range 2 * panelCols {
		build.DATA(word*i, operand.I64(i/panelCols-1))
	}
}
