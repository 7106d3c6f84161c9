package file

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

func cacheStates() []states.Definition {
	return []states.Definition{
		states.Define[Cached]("file.cached", "Keeps a copy of a source in the cache, where cp.is_cached finds it."),
		states.Define[NotCached]("file.not_cached", "Removes the copy of a source from the cache."),
	}
}

type Cached struct {
	URL string `salt:"name,required" doc:"The source's URL. A path of the node is only checked."`
	cp.Source
}

func (c Cached) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	c.Candidates = []cp.Candidate{{URL: c.URL}}
	preview := states.Report{Comment: "File will be cached: " + cp.Redact(c.URL)}
	source, err := c.Resolve(ctx, env.Env, "")
	if err != nil {
		return states.Blocked(preview, err)
	}
	if source.Local != "" {
		if _, err := source.Content(ctx); err != nil {
			return states.Plan{}, err
		}
		return states.Unchanged("File %s is present on the minion", source.Local), nil
	}
	wanted, err := source.Sum(ctx)
	if err != nil {
		return states.Blocked(preview, err)
	}
	at := cp.CachePath(env.Env, c.URL)
	old, err := cachedSum(env.View(), at, wanted.Algorithm)
	if err != nil {
		return states.Plan{}, err
	}
	if old == wanted.Hex {
		return states.Unchanged("File is already cached to %s with hash %s", at, old), nil
	}
	preview.Changes = value.NewDict().With("hash", value.NewDict().With("old", textOrNone(old)).With("new", value.Str(wanted.Hex)))
	content, err := source.Content(ctx)
	if err != nil {
		return states.Blocked(preview, err)
	}
	var steps file.Steps
	steps.Add(func(h host.Host) error { return cp.PutCached(env.Env, h, c.URL, content, host.Attrs{}) })
	return planSteps(preview, states.Report{Comment: fmt.Sprintf("File is cached to %s", at), Changes: preview.Changes}, steps), nil
}

// cachedSum is empty if there is no copy.
func cachedSum(view host.View, at host.Path, algorithm string) (string, error) {
	info, err := host.OrAbsent(view.Lstat(at))
	if err != nil || info.Kind != host.File {
		return "", err
	}
	return file.HashOf(view, at, algorithm)
}

type NotCached struct {
	URL string `salt:"name,required" doc:"The source's URL."`
}

func (n NotCached) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	at := cp.CachePath(env.Env, n.URL)
	info, err := host.OrAbsent(env.View().Lstat(at))
	if err != nil {
		return states.Plan{}, err
	}
	if info.Kind == host.Absent {
		return states.Unchanged("%s is not cached", cp.Redact(n.URL)), nil
	}
	var steps file.Steps
	steps.Remove(at)
	changes := value.NewDict().With("deleted", value.Bool(true))
	return planSteps(
		states.Report{Comment: fmt.Sprintf("%s is set for removal", at), Changes: changes},
		states.Report{Comment: fmt.Sprintf("%s was deleted", at), Changes: changes},
		steps), nil
}
