// Package ipset is the ipset family.
package ipset

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
