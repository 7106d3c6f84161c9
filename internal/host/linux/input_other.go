//go:build !linux

package linux

import (
	"io"
	"strings"
)

func wholeInput(text string) io.Reader { return strings.NewReader(text) }
