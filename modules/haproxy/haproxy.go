// Package haproxy is the haproxy family.
package haproxy

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
