// Package augeas is the augeas family.
package augeas

import "gosalt/states"

func States() []states.Definition {
	return nil
}
