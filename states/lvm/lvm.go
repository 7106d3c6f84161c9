// Package lvm is the lvm family.
package lvm

import "gosalt/states"

func States() []states.Definition {
	return nil
}
