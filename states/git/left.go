package git

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/git"
)

func repositoryAt(dir host.Path) []host.Thing {
	return []host.Thing{git.Repositories().Thing(string(dir))}
}

func (l *Latest) Owns() []host.Thing   { return repositoryAt(l.Target) }
func (c *Cloned) Owns() []host.Thing   { return repositoryAt(c.Target) }
func (d *Detached) Owns() []host.Thing { return repositoryAt(d.Target) }
func (p *Present) Owns() []host.Thing  { return repositoryAt(p.Name) }

func (*Latest) Seek(_ context.Context, env *minion.Env, repository host.Thing) (bool, error) {
	dir := host.Path(repository.Name)
	return git.IsRepository(env.View(), dir, false) || git.IsRepository(env.View(), dir, true), nil
}
