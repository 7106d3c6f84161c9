// Package system is the system family.
package system

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
