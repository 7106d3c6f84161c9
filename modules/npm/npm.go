// Package npm is the npm family.
package npm

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
