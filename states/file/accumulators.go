package file

import (
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Accumulators is what file.accumulated has gathered in this run. Reach it with minion.Remember.
type Accumulators struct {
	files map[host.Path]*value.Dict
}

// Of returns a file's accumulators, to read or fill: a mapping from each one's name to its list of texts.
// The file's template sees it as the variable accumulator.
func (a *Accumulators) Of(file host.Path) *value.Dict {
	if a.files == nil {
		a.files = map[host.Path]*value.Dict{}
	}
	if a.files[file] == nil {
		a.files[file] = value.NewDict()
	}
	return a.files[file]
}
