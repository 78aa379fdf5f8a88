package code

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
)

// compilerSettings lists the build settings that can change what code computes.
var compilerSettings = []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "-gcflags", "-tags"}

// Toolchain describes the compiler and libraries that built a program, but not its commit or version.
// It reports false if a library came from a folder, so that no version stands for its code.
func Toolchain(info *debug.BuildInfo) (description string, known bool) {
	var text strings.Builder
	fmt.Fprintln(&text, info.GoVersion)
	for _, setting := range info.Settings {
		if slices.Contains(compilerSettings, setting.Key) {
			fmt.Fprintln(&text, setting.Key, setting.Value)
		}
	}
	known = true
	for _, library := range info.Deps {
		if library.Path == module {
			continue // in another module's program
		}
		if library.Replace != nil {
			library = library.Replace
		}
		known = known && strings.HasPrefix(library.Version, "v")
		fmt.Fprintln(&text, library.Path, library.Version)
	}
	return text.String(), known
}
