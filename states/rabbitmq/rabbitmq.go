// Package rabbitmq is the rabbitmq family.
package rabbitmq

import "gosalt/states"

func States() []states.Definition {
	return nil
}
