// Command gosalt applies Salt formulas to a node, with pillar from a reclass model.
package main

import (
	"context"
	"os"
)

func main() {
	os.Exit(runReclass(context.Background(), os.Args[2:], os.Stdout, os.Stderr))
}
