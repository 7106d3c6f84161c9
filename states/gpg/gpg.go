// Package gpg is the gpg family.
package gpg

import "gosalt/states"

func States() []states.Definition {
	return nil
}
