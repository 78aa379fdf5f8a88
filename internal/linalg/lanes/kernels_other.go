//go:build !amd64

package lanes

func mul(c, a, b *Matrix, add bool)          { mulGo(c, a, b, add) }
func dot(sum *Vec, x, y []Vec)               { dotGo(sum, x, y) }
func subtract(y []Vec, factor *Vec, x []Vec) { subtractGo(y, factor, x) }
func scale(y []Vec, factor *Vec, x []Vec)    { scaleGo(y, factor, x) }
func rotate(m *Matrix, turns []turn)         { rotateGo(m, turns) }

func load(m *Matrix, g *Group, l layout)  { loadGo(m, g, l) }
func store(m *Matrix, g *Group, l layout) { storeGo(m, g, l) }

func chase(s *chaser, diagonal, below []Vec, turns []turn) { chaseGo(s, diagonal, below, turns) }
