// Package postgres is the postgres family.
package postgres

import "gosalt/states"

func States() []states.Definition {
	return nil
}
