package face

import (
	"math"

	"golang.org/x/sys/cpu"
)

// fillQuickly is [line.fill] for as many of the first pixels as it can do eight at a time. It returns their number.
func (l line) fillQuickly(row, pix []byte) int {
	count := len(row) / 3 &^ 7
	fits := func(start, step int) bool { return max(start, -start)+count*max(step, -step) < math.MaxInt32 }
	if !cpu.X86.HasAVX2 || count <= 0 || !fits(l.x, l.dx) || !fits(l.y, l.dy) || max(l.lastX, l.lastY, len(pix)) > math.MaxInt32 {
		return 0
	}
	fillAVX2(&row[0], &pix[0], count, &l)
	return count
}

//go:noescape
func fillAVX2(row, pix *byte, count int, l *line)
