// Package network is the network family.
package network

import "gosalt/states"

func States() []states.Definition {
	return nil
}
