// Package mysql is the mysql family.
package mysql

import "gosalt/states"

func States() []states.Definition {
	return nil
}
