// Package iptables is the iptables family.
package iptables

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
