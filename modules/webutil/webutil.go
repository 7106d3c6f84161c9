// Package webutil is the webutil family.
package webutil

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
