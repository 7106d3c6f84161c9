// Package webutil is the webutil family.
package webutil

import "gosalt/states"

func States() []states.Definition {
	return nil
}
