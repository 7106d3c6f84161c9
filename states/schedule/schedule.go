// Package schedule is the schedule family.
package schedule

import "gosalt/states"

func States() []states.Definition {
	return nil
}
