// Package cp fetches sources: it finds a salt://, local or remote file, checks its digest and renders it.
package cp

import "gosalt/modules"

// Functions lists the cp family.
func Functions() []modules.Definition { return nil }
