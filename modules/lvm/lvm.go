// Package lvm is the lvm family.
package lvm

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
