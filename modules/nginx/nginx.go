// Package nginx is the nginx family.
package nginx

import "gosalt/modules"

func Functions() []modules.Definition {
	return nil
}
