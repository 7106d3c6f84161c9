// Package selinux is the selinux family.
package selinux

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
