// Package redis is the redis family.
package redis

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
