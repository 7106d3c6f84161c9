// Package blockdev is the blockdev family.
package blockdev

import "gosalt/states"

func States() []states.Definition {
	return nil
}
