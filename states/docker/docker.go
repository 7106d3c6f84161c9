// Package docker is the docker family.
package docker

import "gosalt/states"

func States() []states.Definition {
	return nil
}
