package config

import (
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// The backends of the file server.
const (
	RootsBackend = "roots"
	GitBackend   = "gitfs"
)

// Fileserver holds the settings that say where salt:// looks, beside file_roots.
type Fileserver struct {
	FileserverBackend []string    `salt:"fileserver_backend" doc:"The order of roots and gitfs. By default only roots, but in gosalt.yml both."`
	GitfsRemotes      value.Value `salt:"gitfs_remotes" doc:"The git repositories that hold SLS files and salt:// sources."`
	GitPillarIncludes bool        `salt:"git_pillar_includes" default:"true" doc:"Let a git pillar use the files of the other remotes of its environment."`
	IgnoreGlobs       []string    `salt:"file_ignore_glob" doc:"Globs for the paths that the file roots do not serve."`
	IgnoreRegexps     []string    `salt:"file_ignore_regex" doc:"Regular expressions for the same."`
}

// Backends returns them in the order in which they are searched.
func (c *Config) Backends() []string {
	switch {
	case len(c.FileserverBackend) == 0 && c.InProjectFile(value.Str("gitfs_remotes")):
		return []string{RootsBackend, GitBackend}
	case len(c.FileserverBackend) == 0:
		return []string{RootsBackend}
	}
	backends := slices.Clone(c.FileserverBackend)
	if old := slices.Index(backends, "git"); old >= 0 {
		backends[old] = GitBackend
	}
	return backends
}

// Ignored returns a test for the paths that the file roots do not serve, or nil if they serve all.
func (c *Config) Ignored() (func(path string) bool, error) {
	var tests []func(string) bool
	for _, glob := range c.IgnoreGlobs {
		tests = append(tests, func(path string) bool { return pattern.Glob(glob, path) })
	}
	for _, expression := range c.IgnoreRegexps {
		compiled, err := pattern.Compile(expression, 0)
		if err != nil {
			return nil, diag.At(c.Opts.Entry(value.Str("file_ignore_regex")).Pos, err)
		}
		tests = append(tests, func(path string) bool {
			match, err := compiled.Search(path)
			return match != nil || err != nil
		})
	}
	if tests == nil {
		return nil, nil
	}
	return func(path string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(path) })
	}, nil
}
