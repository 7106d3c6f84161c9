// Package mysql is the mysql family.
package mysql

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
