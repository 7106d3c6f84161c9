package virtualenv

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

func (m *Managed) Owns() []host.Thing { return []host.Thing{m.thing()} }

func (m *Managed) Records() record.Shape { return record.InFiles(m.thing().Kind) }

func (*Managed) Seek(_ context.Context, env *minion.Env, environment host.Thing) (bool, error) {
	return sysconf.Exists(env.View(), host.Path(environment.Name).Join("pyvenv.cfg")), nil
}
