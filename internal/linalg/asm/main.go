// Command asm generates the x86 kernels of the package that its argument names: linalg or lanes.
// It is a module of its own so that the program does not depend on avo.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	word   = 8 // bytes in a float64
	lanes  = 4 // float64s in a vector
	vector = word * lanes

	cacheLine = 64
)

func main() {
	flag.Parse()
	defineMaskTable()
	switch flag.Arg(0) {
	case "linalg":
		for _, s := range []isa{avx2, avx512} {
			strip(s)
			peak(s)
		}
		packRows()
		packColumns()
		setQuad()
		vectorKernels()
		sweep()
		combineRows()
	case "lanes":
		laneKernels()
	default:
		log.Fatal("name the package: linalg or lanes")
	}
	build.Generate()
}

func function(name, signature string) {
	build.TEXT(name, build.NOSPLIT, "func"+signature)
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

// integer loads an integer or pointer argument.
func integer(name string) reg.Register {
	return build.Load(build.Param(name), build.GP64())
}

// byteStride loads an argument that counts float64s, as a number of bytes.
func byteStride(name string) reg.Register {
	r := integer(name)
	build.SHLQ(operand.U8(3), r)
	return r
}

// base loads the address of a slice argument.
func base(name string) reg.Register {
	return build.Load(build.Param(name).Base(), build.GP64())
}

// argument returns the place of an argument, for instructions that read it without a register.
func argument(name string) operand.Mem {
	resolved, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func clone(r operand.Op) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func at(r reg.Register, offset int) operand.Mem { return operand.Mem{Base: r, Disp: offset} }

func indexed(r, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: r, Index: index, Scale: scale}
}

// total adds up the lanes of v, which it destroys, into the low lane of the result.
func total(v reg.VecVirtual) reg.Register {
	high := build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, high)
	build.VADDPD(high, v.AsX(), v.AsX())
	build.VUNPCKHPD(v.AsX(), v.AsX(), high)
	build.VADDSD(high, v.AsX(), high)
	return high
}

var labels int

func newLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", name, labels))
}

func place(label operand.LabelRef) { build.Label(string(label)) }

// repeat runs body count times, and at least once.
func repeat(count reg.Register, body func()) {
	loop := newLabel("repeat")
	place(loop)
	body()
	build.DECQ(count)
	build.JNZ(loop)
}

// consume runs body while at least need items are left, and takes step from left after each run.
func consume(left reg.Register, need, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	build.CMPQ(left, operand.U8(need))
	build.JL(done)
	place(loop)
	body()
	build.SUBQ(operand.U8(step), left)
	build.CMPQ(left, operand.U8(need))
	build.JGE(loop)
	place(done)
}

// peak keeps both FMA units busy and touches no memory.
func peak(s isa) {
	function("fmaBurst"+s.name, "(rounds int)")
	var sums [12]reg.VecVirtual
	for i := range sums {
		sums[i] = s.zero()
	}
	factor := s.zero()
	repeat(integer("rounds"), func() {
		for _, sum := range sums {
			build.VFMADD231PD(factor, factor, sum)
		}
	})
	finish()
}
