// Package ipset is the ipset family.
package ipset

import "gosalt/states"

func States() []states.Definition {
	return nil
}
