// Package event is the event family.
package event

import "gosalt/states"

func States() []states.Definition {
	return nil
}
