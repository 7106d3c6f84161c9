// Package schedule is the schedule family.
package schedule

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
