package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

var pythons sync.Map // by package

// findPython returns the interpreter behind REPRO_PYTHON, or else python3, if it has a package, and otherwise "".
func findPython(pkg string) string {
	const script = "import importlib.util, sys; importlib.util.find_spec(sys.argv[1]) and print(sys.executable)"
	find, _ := pythons.LoadOrStore(pkg, sync.OnceValue(func() string {
		path, _ := exec.Command(cmp.Or(os.Getenv("REPRO_PYTHON"), "python3"), "-c", script, pkg).Output()
		return strings.TrimSpace(string(path))
	}))
	return find.(func() string)()
}

// Python returns the path of a Python that has a package: REPRO_PYTHON, or else python3.
// Without one, the test is skipped, or fails if REPRO_ALL_TESTS is set.
func Python(tb testing.TB, pkg string) string {
	tb.Helper()
	switch {
	case findPython(pkg) != "":
	case os.Getenv("REPRO_ALL_TESTS") != "":
		tb.Fatalf("REPRO_ALL_TESTS is set, but there is no Python with %s", pkg)
	default:
		tb.Skipf("needs a Python with %s", pkg)
	}
	return findPython(pkg)
}

// ONNXRuntime returns a Python that has ONNX Runtime, and so NumPy.
func ONNXRuntime(tb testing.TB) string {
	tb.Helper()
	return Python(tb, "onnxruntime")
}
