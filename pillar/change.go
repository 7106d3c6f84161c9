package pillar

import (
	"slices"

	"gosalt/pillar/reclass"
)

// IsPlain reports whether the pillar is only the files of the roots with the models over them, and none of
// those sees another's data.
func (s *Sources) IsPlain() bool {
	propagates := slices.ContainsFunc(s.Models, func(model Model) bool { return model.Propagate })
	return len(s.externals) == 0 && len(s.Files) == 0 && s.Given == nil && !s.Config.ExtPillarFirst && !propagates
}

// Resolve returns what a model of plain sources says of a node.
func (s *Sources) Resolve(model Model, name string) (*reclass.Node, error) {
	options := model.Options
	options.Overrides = s.Set
	return model.Node(name, options)
}

// HasFiles reports whether the roots may hold an SLS.
func (s *Sources) HasFiles() bool {
	return slices.ContainsFunc(s.Roots.Envs(), func(env string) bool {
		names, err := s.Roots.SLSNames(env)
		return err != nil || len(names) > 0
	})
}
