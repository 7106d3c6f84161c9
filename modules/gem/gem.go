// Package gem is the gem family.
package gem

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
