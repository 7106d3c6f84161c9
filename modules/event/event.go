// Package event is the event family.
package event

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
