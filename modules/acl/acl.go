// Package acl is the acl family.
package acl

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
