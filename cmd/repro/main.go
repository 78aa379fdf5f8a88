// Repro reproduces experiments on Grassmann manifolds. Start with `repro run demo`.
package main

import "repro/cmd/repro/cli"

func main() { cli.Main() }
