// Package aliases is the aliases family.
package aliases

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
