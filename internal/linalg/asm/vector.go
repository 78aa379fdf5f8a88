package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ways is the number of vectors in one round of a slice kernel, each with its own sums.
const ways = 4

// piece is one vector of a pass over slices, or one entry of the tail in the low lane.
type piece struct {
	way    int
	index  reg.Register
	single bool
}

func (p piece) in(slice reg.Register) operand.Mem {
	return indexed(slice, p.index, word).Offset(p.way * vector)
}

// read leaves zero in the lanes that the piece does not use.
func (p piece) read(slice reg.Register) reg.VecVirtual {
	if !p.single {
		return avx2.load(p.in(slice))
	}
	v := build.YMM()
	build.VMOVSD(p.in(slice), v.AsX())
	return v
}

func (p piece) write(v reg.VecVirtual, slice reg.Register) {
	if p.single {
		build.VMOVSD(v.AsX(), p.in(slice))
	} else {
		build.VMOVUPD(v, p.in(slice))
	}
}

// pass runs body over the length of the argument x.
func pass(body func(p piece)) {
	left, index := build.Load(build.Param("x").Len(), build.GP64()), build.GP64()
	build.XORQ(index, index)
	for _, count := range []int{ways * lanes, lanes, 1} {
		consume(left, count, count, func() {
			for way := range max(count/lanes, 1) {
				body(piece{way, index, count == 1})
			}
			build.ADDQ(operand.U8(count), index)
		})
	}
}

type accumulator [ways]reg.VecVirtual

func (s isa) newAccumulator() (a accumulator) {
	for i := range a {
		a[i] = s.zero()
	}
	return a
}

func (a accumulator) join() reg.VecVirtual {
	build.VADDPD(a[1], a[0], a[0])
	build.VADDPD(a[3], a[2], a[2])
	build.VADDPD(a[2], a[0], a[0])
	return a[0]
}

func (a accumulator) yield(result int) {
	resolved, err := build.ReturnIndex(result).Resolve()
	if err != nil {
		panic(err)
	}
	build.VMOVSD(total(a.join()), resolved.Addr)
}

func vectorKernels() {
	for _, kernel := range []func(){dot, squaredDistance, axpy, products, adapt, addProducts, scale, keepLeast, rotate, poleSums} {
		kernel()
		finish()
	}
}

func dot() {
	function("dotAVX", "(x, y []float64) float64")
	x, y, sum := base("x"), base("y"), avx2.newAccumulator()
	pass(func(p piece) { build.VFMADD231PD(p.read(x), p.read(y), sum[p.way]) })
	sum.yield(0)
}

func squaredDistance() {
	function("squaredDistanceAVX", "(x, y []float64) float64")
	x, y, sum := base("x"), base("y"), avx2.newAccumulator()
	pass(func(p piece) {
		v := p.read(x)
		build.VSUBPD(p.read(y), v, v)
		build.VFMADD231PD(v, v, sum[p.way])
	})
	sum.yield(0)
}

func axpy() {
	function("axpyAVX", "(alpha float64, x, y []float64)")
	alpha, x, y := avx2.broadcast(argument("alpha")), base("x"), base("y")
	pass(func(p piece) {
		v := p.read(y)
		build.VFMADD231PD(p.read(x), alpha, v)
		p.write(v, y)
	})
}

func products() {
	function("productsAVX", "(dst, x, y []float64)")
	dst, x, y := base("dst"), base("x"), base("y")
	pass(func(p piece) { p.write(avx2.times(p.read(x), p.read(y)), dst) })
}

func adapt() {
	function("adaptAVX", "(moments *float64, meanGain, squareGain float64, x, means, squares, peaks []float64)")
	moments := integer("moments")
	field := func(i int) reg.VecVirtual { return avx2.broadcast(at(moments, i*word)) }
	meanDecay, squareDecay, scale, unbias, floor, least := field(0), field(1), field(2), field(3), field(4), field(5)
	meanGain, squareGain := avx2.broadcast(argument("meanGain")), avx2.broadcast(argument("squareGain"))
	x, means, squares, peaks := base("x"), base("means"), base("squares"), base("peaks")
	pass(func(p piece) {
		update := func(slice reg.Register, decay, gained reg.VecVirtual) reg.VecVirtual {
			build.VFMADD231PD(p.read(slice), decay, gained)
			size := avx2.zero()
			build.VSUBPD(gained, size, size)
			build.VMAXPD(gained, size, size)
			build.VANDNPD(gained, avx2.compare(size, lessThan, least), gained)
			p.write(gained, slice)
			return gained
		}
		g := p.read(x)
		mean := update(means, meanDecay, avx2.times(g, meanGain))
		root := update(squares, squareDecay, avx2.times(g, avx2.times(g, squareGain)))
		build.VMAXPD(p.read(peaks), root, root)
		p.write(root, peaks)
		build.VMULPD(unbias, root, root)
		build.VSQRTPD(root, root)
		build.VADDPD(floor, root, root)
		build.VDIVPD(root, avx2.times(mean, scale), root)
		p.write(root, x)
	})
}

func addProducts() {
	function("addProductsAVX", "(sums, x, y []float64)")
	sums, x, y := base("sums"), base("x"), base("y")
	pass(func(p piece) {
		v := p.read(sums)
		build.VFMADD231PD(p.read(x), p.read(y), v)
		p.write(v, sums)
	})
}

func scale() {
	function("scaleAVX", "(alpha float64, x []float64)")
	alpha, x := avx2.broadcast(argument("alpha")), base("x")
	pass(func(p piece) {
		v := p.read(x)
		build.VMULPD(alpha, v, v)
		p.write(v, x)
	})
}

func keepLeast() {
	function("keepLeastAVX", "(least []float64, owners []int, x []float64, owner int)")
	least, owners, x, owner := base("least"), base("owners"), base("x"), avx2.broadcast(argument("owner"))
	pass(func(p piece) {
		old, offered, lower := p.read(least), p.read(x), build.YMM()
		build.VCMPPD(operand.U8(lessThan), old, offered, lower)
		build.VMINPD(old, offered, old)
		p.write(old, least)
		tags := p.read(owners)
		build.VBLENDVPD(lower, owner, tags, tags)
		p.write(tags, owners)
	})
}

func rotate() {
	function("rotateAVX", "(x, y []float64, c, s float64)")
	x, y, c, s := base("x"), base("y"), avx2.broadcast(argument("c")), avx2.broadcast(argument("s"))
	pass(func(p piece) {
		u, v, first := p.read(x), p.read(y), build.YMM()
		build.VMULPD(c, u, first)
		build.VFMADD231PD(s, v, first)
		build.VMULPD(c, v, v)
		build.VFNMADD231PD(s, u, v)
		p.write(first, x)
		p.write(v, y)
	})
}

func poleSums() {
	function("poleSumsAVX", "(x, weights []float64, origin, offset float64) (sum, slope float64)")
	x, weights := base("x"), base("weights")
	origin, offset := avx2.broadcast(argument("origin")), avx2.broadcast(argument("offset"))
	one, bits := build.YMM(), build.GP64()
	build.MOVQ(operand.U64(0x3ff<<52), bits)
	build.VMOVQ(bits, one.AsX())
	build.VBROADCASTSD(one.AsX(), one)
	sum, slope := avx2.newAccumulator(), avx2.newAccumulator()
	pass(func(p piece) {
		var inverse reg.VecVirtual
		if p.single {
			inverse = avx2.broadcast(p.in(x)) // a zero in the idle lanes could be divided by
		} else {
			inverse = p.read(x)
		}
		build.VSUBPD(origin, inverse, inverse)
		build.VSUBPD(offset, inverse, inverse)
		build.VDIVPD(inverse, one, inverse)
		term := p.read(weights)
		build.VMULPD(inverse, term, term)
		build.VADDPD(term, sum[p.way], sum[p.way])
		build.VFMADD231PD(term, inverse, slope[p.way])
	})
	sum.yield(0)
	slope.yield(1)
}

// sweep takes two rows at a time, so that the vectors are loaded half as often.
func sweep() {
	function("sweepAVX", "(a *float64, stride, from, to int, v, w, x, y *float64)")
	stride, i := byteStride("stride"), integer("from")
	v, w, x, y := integer("v"), integer("w"), integer("x"), integer("y")
	rows := [2]reg.Register{clone(i), build.GP64()}
	build.IMULQ(stride, rows[0])
	build.ADDQ(argument("a"), rows[0])

	pair, below, diagonal := newLabel("pair"), newLabel("below"), newLabel("diagonal")
	place(pair)
	build.LEAQ(indexed(rows[0], stride, 1), rows[1])
	var vi, wi, xi, sums [2]reg.VecVirtual
	for r := range rows {
		entry := func(of reg.Register) reg.VecVirtual { return avx2.broadcast(indexed(of, i, word).Offset(r * word)) }
		vi[r], wi[r], xi[r], sums[r] = entry(v), entry(w), entry(x), avx2.zero()
	}
	j, end := build.GP64(), clone(i)
	block := func(mirrored bool) {
		p := piece{index: j}
		vj, wj, xj := p.read(v), p.read(w), p.read(x)
		var yj reg.VecVirtual
		if mirrored {
			yj = p.read(y)
		}
		for r, row := range rows {
			a := p.read(row)
			build.VFNMADD231PD(vi[r], wj, a)
			build.VFNMADD231PD(wi[r], vj, a)
			p.write(a, row)
			build.VFMADD231PD(a, xj, sums[r])
			if mirrored {
				build.VFMADD231PD(a, xi[r], yj)
			}
		}
		if mirrored {
			p.write(yj, y)
		}
	}
	build.XORQ(j, j)
	build.ANDQ(operand.I8(-lanes), end)
	build.JZ(diagonal)
	place(below)
	block(true)
	build.ADDQ(operand.U8(lanes), j)
	build.CMPQ(j, end)
	build.JL(below)
	place(diagonal)
	block(false)

	high := build.XMM()
	build.VHADDPD(sums[1], sums[0], sums[0])
	build.VEXTRACTF128(operand.U8(1), sums[0], high)
	build.VADDPD(sums[0].AsX(), high, high)
	build.VADDPD(indexed(y, i, word), high, high)
	build.VMOVUPD(high, indexed(y, i, word))
	build.LEAQ(indexed(rows[0], stride, 2), rows[0])
	build.ADDQ(operand.U8(2), i)
	build.CMPQ(i, argument("to"))
	build.JL(pair)
	finish()
}

// combineRows keeps as many columns of the sum in registers as it can, for one pass over the edges.
func combineRows() {
	function("combineRowsAVX", "(out *float64, cols int, edges *struct{To int; Weight float64}, count int, x *float64, rows, stride int) bool")
	out, cols, x, stride := integer("out"), integer("cols"), integer("x"), byteStride("stride")
	rows, done, ok := integer("rows"), newLabel("done"), build.GP8()
	build.MOVB(operand.U8(0), ok)
	for _, width := range []int{3 * panelCols, 2 * panelCols, panelCols} {
		consume(cols, width, width, func() {
			sums := make([]reg.VecVirtual, width/lanes)
			for j := range sums {
				sums[j] = avx2.zero()
			}
			edge, row := integer("edges"), build.GP64()
			repeat(integer("count"), func() {
				build.MOVQ(at(edge, 0), row)
				build.CMPQ(row, rows)
				build.JAE(done)
				build.IMULQ(stride, row)
				build.ADDQ(x, row)
				weight := avx2.broadcast(at(edge, word))
				for j, sum := range sums {
					build.VFMADD231PD(at(row, j*vector), weight, sum)
				}
				build.ADDQ(operand.U8(2*word), edge)
			})
			for j, sum := range sums {
				build.VMOVUPD(sum, at(out, j*vector))
			}
			build.ADDQ(operand.U32(width*word), out)
			build.ADDQ(operand.U32(width*word), x)
		})
	}
	build.MOVB(operand.U8(1), ok)
	place(done)
	build.Store(ok, build.ReturnIndex(0))
	finish()
}
