// Package iptables is the iptables family.
package iptables

import "gosalt/states"

func States() []states.Definition {
	return nil
}
