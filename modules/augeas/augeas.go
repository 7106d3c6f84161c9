// Package augeas is the augeas family.
package augeas

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
