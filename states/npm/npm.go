// Package npm is the npm family.
package npm

import "gosalt/states"

func States() []states.Definition {
	return nil
}
