//go:build !linux

package nodetest

import (
	"errors"
	"os"
)

func enterNetwork(*os.File) error { return errors.ErrUnsupported }
