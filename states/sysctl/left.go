package sysctl

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/modules/sysctl"
)

const settingKind = "sysctl setting"

func (p Present) Owns() []host.Thing {
	return []host.Thing{{Kind: settingKind, Name: p.Name, Place: string(p.Config)}}
}

func (Present) Records() record.Shape { return record.InFiles(settingKind) }

func (Present) Seek(_ context.Context, env *minion.Env, setting host.Thing) (bool, error) {
	return sysctl.Persistent{Setting: sysctl.Setting{Name: setting.Name}, Config: host.Path(setting.Place)}.IsListed(env)
}
