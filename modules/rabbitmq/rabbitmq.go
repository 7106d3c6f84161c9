// Package rabbitmq is the rabbitmq family.
package rabbitmq

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
