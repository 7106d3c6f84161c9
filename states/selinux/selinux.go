// Package selinux is the selinux family.
package selinux

import "gosalt/states"

func States() []states.Definition {
	return nil
}
