package main

import (
	"context"
	"fmt"
	"io"
)

func runReclass(_ context.Context, _ []string, _, stderr io.Writer) int {
	fmt.Fprintln(stderr, "gosalt: reclass is not supported")
	return 2
}
