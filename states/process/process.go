// Package process is the process family.
package process

import "gosalt/states"

func States() []states.Definition {
	return nil
}
