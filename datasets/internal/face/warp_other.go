//go:build !amd64

package face

func (line) fillQuickly(_, _ []byte) int { return 0 }
