// Package firewalld is the firewalld family.
package firewalld

import "gosalt/states"

func States() []states.Definition {
	return nil
}
