// Command asm generates the AVX2 kernels of package lanes. Every count must be at least 1.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read like assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read like assembly
	"github.com/mmcloughlin/avo/reg"
)

const vecBytes = 32

func main() {
	for cols := 1; cols <= 5; cols++ {
		mul(cols)
	}
	dot()
	subtract()
	scale()
	loadPart()
	storeLane()
	rotate()
	Generate()
}

func begin(name, signature, doc string) {
	TEXT(name, NOSPLIT, "func("+signature+")")
	Pragma("noescape")
	Doc(name + " " + doc)
}

func end() {
	VZEROUPPER()
	RET()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// bytes loads an argument that counts float64 values, as bytes.
func bytes(name string) reg.Register {
	r := argument(name)
	SHLQ(U8(3), r)
	return r
}

func vector(name string) reg.VecVirtual {
	v := YMM()
	VMOVUPD(Mem{Base: argument(name)}, v)
	return v
}

func zero() reg.VecVirtual {
	v := YMM()
	VXORPD(v, v, v)
	return v
}

// repeat runs body count times, and leaves count at zero.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

// unrolled runs body(k) on vectors k of x and y, four to an iteration while they last.
func unrolled(x, y, count reg.Register, body func(k int)) {
	for _, width := range []int{4, 1} {
		loop, done := fmt.Sprint("by", width), fmt.Sprint("done", width)
		Label(loop)
		CMPQ(count, U8(width))
		JL(LabelRef(done))
		for k := range width {
			body(k)
		}
		ADDQ(U32(width*vecBytes), x)
		ADDQ(U32(width*vecBytes), y)
		SUBQ(U8(width), count)
		JMP(LabelRef(loop))
		Label(done)
	}
}

// column addresses column j < 5 from a row's start, given the step and three times the step.
func column(row, step, triple reg.Register, j int) Mem {
	switch j {
	case 0:
		return Mem{Base: row}
	case 3:
		return Mem{Base: row, Index: triple, Scale: 1}
	}
	return Mem{Base: row, Index: step, Scale: uint8(j)}
}

// mul works on two rows at a time. A last odd row is paired with itself.
func mul(cols int) {
	begin(fmt.Sprintf("mul%dAVX2", cols), "c, a, b *float64, steps *[6]int, rows, depth int, add bool",
		fmt.Sprintf("sets or adds to the first %d of the columns of c = a·b. The steps are those of rows and columns of c, a and b.", cols))
	steps := argument("steps")
	var step [6]Op
	for i := range step {
		r := GP64()
		MOVQ(Mem{Base: steps, Disp: 8 * i}, r)
		SHLQ(U8(5), r)
		step[i] = AllocLocal(8)
		MOVQ(r, step[i])
	}
	held := func(from Op) reg.Register {
		r := GP64()
		MOVQ(from, r)
		return r
	}
	tripled := func(r reg.Register) reg.Register {
		triple := GP64()
		LEAQ(Mem{Base: r, Index: r, Scale: 2}, triple)
		return triple
	}
	c, a, rows := argument("c"), argument("a"), argument("rows")
	aCol, bRow, bCol := held(step[3]), held(step[4]), held(step[5])
	bTriple := tripled(bCol)
	second := func(first reg.Register, rowStep Op) reg.Register {
		r := held(first)
		ADDQ(rowStep, r)
		CMPQ(rows, U8(1))
		CMOVQEQ(first, r)
		return r
	}
	sums := make([][2]reg.VecVirtual, cols)
	eachSum := func(do func(sum reg.VecVirtual, at Mem)) {
		out, cCol := [2]reg.Register{c, second(c, step[0])}, held(step[1])
		cTriple := tripled(cCol)
		for j := range sums {
			for i, row := range out {
				do(sums[j][i], column(row, cCol, cTriple, j))
			}
		}
	}

	Label("pair")
	for j := range sums {
		sums[j] = [2]reg.VecVirtual{zero(), zero()}
	}
	left := [2]reg.Register{held(a), second(a, step[2])}
	right := argument("b")
	repeat("inner", argument("depth"), func() {
		x := [2]reg.VecVirtual{YMM(), YMM()}
		for i, row := range left {
			VMOVUPD(Mem{Base: row}, x[i])
			ADDQ(aCol, row)
		}
		for j := range sums {
			y := YMM()
			VMOVUPD(column(right, bCol, bTriple, j), y)
			VFMADD231PD(x[0], y, sums[j][0])
			VFMADD231PD(x[1], y, sums[j][1])
		}
		ADDQ(bRow, right)
	})
	add := Load(Param("add"), GP8())
	TESTB(add, add)
	JZ(LabelRef("store"))
	eachSum(func(sum reg.VecVirtual, at Mem) { VADDPD(at, sum, sum) })
	Label("store")
	eachSum(func(sum reg.VecVirtual, at Mem) { VMOVUPD(sum, at) })
	for range 2 {
		ADDQ(step[0], c)
		ADDQ(step[2], a)
	}
	SUBQ(U8(2), rows)
	JG(LabelRef("pair"))
	end()
}

func dot() {
	begin("dotAVX2", "sum, x, y *float64, count int", "sets sum = xᵀy.")
	x, y := argument("x"), argument("y")
	sums := []reg.VecVirtual{zero(), zero(), zero(), zero()}
	unrolled(x, y, argument("count"), func(k int) {
		v := YMM()
		VMOVUPD(Mem{Base: x, Disp: k * vecBytes}, v)
		VFMADD231PD(Mem{Base: y, Disp: k * vecBytes}, v, sums[k])
	})
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	VMOVUPD(sums[0], Mem{Base: argument("sum")})
	end()
}

func subtract() {
	begin("subtractAVX2", "y, factor, x *float64, count int", "takes factor·x from y.")
	x, y, factor := argument("x"), argument("y"), vector("factor")
	unrolled(x, y, argument("count"), func(k int) {
		v, at := YMM(), Mem{Base: y, Disp: k * vecBytes}
		VMOVUPD(at, v)
		VFNMADD231PD(Mem{Base: x, Disp: k * vecBytes}, factor, v)
		VMOVUPD(v, at)
	})
	end()
}

func scale() {
	begin("scaleAVX2", "y *float64, yStep int, factor, x *float64, xStep, count int",
		"sets y = factor·x, for vectors that start every so many numbers.")
	x, y, xStep, yStep, factor := argument("x"), argument("y"), bytes("xStep"), bytes("yStep"), vector("factor")
	repeat("next", argument("count"), func() {
		v := YMM()
		VMULPD(Mem{Base: x}, factor, v)
		VMOVUPD(v, Mem{Base: y})
		ADDQ(xStep, x)
		ADDQ(yStep, y)
	})
	end()
}

func loadPart() {
	begin("loadPartAVX2", "y, factor, x *float64, xStep, count, lanes int, mask *int64",
		"is scaleAVX2 from runs of fewer than four numbers, whose last fills the spare lanes.")
	x, y, xStep, lanes := argument("x"), argument("y"), bytes("xStep"), argument("lanes")
	factor, mask := vector("factor"), vector("mask")
	repeat("next", argument("count"), func() {
		v, last := YMM(), YMM()
		VMASKMOVPD(Mem{Base: x}, mask, v)
		VBROADCASTSD(Mem{Base: x, Index: lanes, Scale: 8, Disp: -8}, last)
		VBLENDVPD(mask, v, last, v)
		VMULPD(v, factor, v)
		VMOVUPD(v, Mem{Base: y})
		ADDQ(xStep, x)
		ADDQ(U8(vecBytes), y)
	})
	end()
}

// storeLane stands in for a masked store, which is very slow on AMD processors.
func storeLane() {
	begin("storeLaneAVX2", "y *float64, yStep int, factor, x *float64, count int", "is scaleAVX2 on one lane of x.")
	x, y, yStep, factor := argument("x"), argument("y"), bytes("yStep"), vector("factor")
	repeat("next", argument("count"), func() {
		v := XMM()
		VMULSD(Mem{Base: x}, factor.AsX(), v)
		VMOVSD(v, Mem{Base: y})
		ADDQ(U8(vecBytes), x)
		ADDQ(yStep, y)
	})
	end()
}

// rotate carries the row that two neighbouring turns share in registers.
func rotate() {
	begin("rotateAVX2", "lastRow *float64, rowStep int, lastTurn *float64, count int", "is rotateGo on four columns.")
	row, step, turn := argument("lastRow"), argument("rowStep"), argument("lastTurn")
	SHLQ(U8(5), step)
	carried := []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for j, v := range carried {
		VMOVUPD(Mem{Base: row, Disp: j * vecBytes}, v)
	}
	repeat("next", argument("count"), func() {
		cos, sin := YMM(), YMM()
		VMOVUPD(Mem{Base: turn}, cos)
		VMOVUPD(Mem{Base: turn, Disp: vecBytes}, sin)
		SUBQ(step, row)
		for j, y := range carried {
			x, lower := YMM(), YMM()
			VMOVUPD(Mem{Base: row, Disp: j * vecBytes}, x)
			VMULPD(x, sin, lower)
			VMULPD(x, cos, x)
			VFMADD231PD(y, cos, lower)
			VFNMADD213PD(x, sin, y)
			VMOVUPD(lower, Mem{Base: row, Index: step, Scale: 1, Disp: j * vecBytes})
		}
		SUBQ(U8(2*vecBytes), turn)
	})
	for j, v := range carried {
		VMOVUPD(v, Mem{Base: row, Disp: j * vecBytes})
	}
	end()
}
