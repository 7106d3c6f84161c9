// Package acl is the acl family.
package acl

import "gosalt/states"

func States() []states.Definition {
	return nil
}
