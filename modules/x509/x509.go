// Package x509 is the x509 family.
package x509

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
