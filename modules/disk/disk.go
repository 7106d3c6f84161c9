// Package disk is the disk family.
package disk

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
