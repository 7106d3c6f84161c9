// Package redis is the redis family.
package redis

import "gosalt/states"

func States() []states.Definition {
	return nil
}
