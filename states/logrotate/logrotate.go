// Package logrotate is the logrotate family.
package logrotate

import "gosalt/states"

func States() []states.Definition {
	return nil
}
