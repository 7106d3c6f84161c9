// Package nftables is the nftables family.
package nftables

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
