package pillar

import (
	"cmp"
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/remotes"
	"gosalt/internal/value"
)

// gitPillar is pillar files in remotes. Each remote has a top file of its own.
type gitPillar struct {
	remotes.Pillar
	cache *remotes.Cache
}

func (s *Sources) openGit(given value.Value) (Source, error) {
	parsed, err := remotes.ParsePillar(given, s.Config)
	return gitPillar{parsed, s.Git}, err
}

// Fetch asks the remotes now, so that one that is down is one fault, and not one for each node.
func (s *Sources) Fetch() error {
	var faults diag.List
	for _, entry := range s.externals {
		source, isGit := entry.builtin.(gitPillar)
		if isGit && entry.fault != nil {
			faults.Add(diag.At(entry.Pos, entry.fault))
		} else if isGit {
			_, err := source.roots(s.Config)
			faults.Add(err)
		}
	}
	return faults.Err()
}

func (g gitPillar) Paths() []string { return g.Keys() }

func (g gitPillar) roots(settings *config.Config) ([]remotes.PillarRoot, error) {
	return g.Roots(g.cache, cmp.Or(settings.Pillarenv, settings.Saltenv, "base"))
}

func (g gitPillar) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	roots, err := g.roots(env.Config)
	if err != nil {
		return Pillar{}, err
	}
	data := value.NewDict()
	var faults diag.List
	for i, root := range roots {
		if only := pillarenvOf(env); root.IsMounted || only != "" && only != root.Env {
			continue
		}
		searched := []fileroots.Root{root.Root}
		for j, other := range roots {
			if j != i && other.Env == root.Env && env.Config.GitPillarIncludes {
				searched = append(searched, other.Root)
			}
		}
		own := *env
		own.Files = g.cache.Share(searched)
		own.Saltenv = root.Env
		own.Pillar = value.DeepCopy(env.Pillar)
		data, err = loadSLS(ctx, &own, data, nil)
		faults.Add(err)
	}
	return Pillar{Data: data}, faults.Err()
}
