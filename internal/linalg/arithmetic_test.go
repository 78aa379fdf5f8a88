package linalg

import (
	"runtime"
	"strings"
	"testing"

	"repro/internal/simd"
)

func TestArithmeticTellsTheAssemblyFromThePortableKernels(t *testing.T) {
	name := Arithmetic()
	if !strings.HasPrefix(name, runtime.GOARCH) {
		t.Errorf("%q does not name the architecture", name)
	}
	if !simd.Assembly {
		t.Skip("this machine runs only the portable kernels")
	}
	simd.Assembly = false
	defer func() { simd.Assembly = true }()
	if portable := Arithmetic(); portable == name {
		t.Errorf("both are named %q", name)
	}
}
