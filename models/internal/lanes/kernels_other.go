//go:build !amd64

package lanes

func mul(c, a, b *Matrix, add bool)          { mulGo(c, a, b, add) }
func dot(sum *Vec, x, y []Vec)               { dotGo(sum, x, y) }
func subtract(y []Vec, factor *Vec, x []Vec) { subtractGo(y, factor, x) }
func scale(y []Vec, factor *Vec, x []Vec)    { scaleGo(y, factor, x) }
func rotate(m *Matrix, turns []turn)         { rotateGo(m, turns) }

func load(x []Vec, src []float64, step, n int, factor float64)  { loadGo(x, src, step, n, factor) }
func store(x []Vec, dst []float64, step, n int, factor float64) { storeGo(x, dst, step, n, factor) }
