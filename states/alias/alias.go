// Package alias is the alias family.
package alias

import "gosalt/states"

func States() []states.Definition {
	return nil
}
