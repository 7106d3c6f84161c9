// Package kernelpkg is the kernelpkg family.
package kernelpkg

import "gosalt/states"

func States() []states.Definition {
	return nil
}
