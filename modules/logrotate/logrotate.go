// Package logrotate is the logrotate family.
package logrotate

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
