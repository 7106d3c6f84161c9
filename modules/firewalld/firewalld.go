// Package firewalld is the firewalld family.
package firewalld

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
