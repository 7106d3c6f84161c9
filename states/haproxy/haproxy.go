// Package haproxy is the haproxy family.
package haproxy

import "gosalt/states"

func States() []states.Definition {
	return nil
}
