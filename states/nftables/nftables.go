// Package nftables is the nftables family.
package nftables

import "gosalt/states"

func States() []states.Definition {
	return nil
}
