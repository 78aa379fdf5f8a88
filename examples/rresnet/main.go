// Rresnet is repro with one more layer, spd_residual.
package main

import "repro/cmd/repro/cli"

func main() { cli.Main() }
