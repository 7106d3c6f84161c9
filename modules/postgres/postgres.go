// Package postgres is the postgres family.
package postgres

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
