// Package gem is the gem family.
package gem

import "gosalt/states"

func States() []states.Definition {
	return nil
}
