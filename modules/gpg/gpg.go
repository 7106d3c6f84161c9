// Package gpg is the gpg family.
package gpg

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
