// Package docker is the docker family.
package docker

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
