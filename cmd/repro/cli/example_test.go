package cli_test

import (
	"context"
	"fmt"
	"os"

	"repro/cmd/repro/cli"
)

func ExampleRun() {
	status := cli.Run(context.Background(), []string{"list", "f-score"}, os.Stdout, os.Stderr)
	fmt.Println("exit status", status)
	// Output:
	// F-score, for clustering
	// exit status 0
}
