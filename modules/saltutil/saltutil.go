// Package saltutil answers the functions with which Salt renews a minion's caches. gosalt keeps no such
// caches: each run reads pillar, grains and formulas' Python from where they are.
package saltutil

import (
	"context"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

// kinds are the folders, such as _modules, that Salt copies to a minion.
const kinds = "beacons clouds engines executors grains log_handlers matchers modules output pillar proxymodules " +
	"renderers returners sdb serializers states thorium utils"

func Functions() []modules.Definition {
	definitions := []modules.Definition{
		modules.Define[SyncAll]("saltutil.sync_all", "Copies nothing, and returns an empty list for each kind: Python is read from the file roots."),
		modules.Define[Refresh]("saltutil.refresh_pillar", "Changes nothing, as under salt-call: each run loads the pillar, and so does a state with reload_pillar."),
		modules.Define[Refresh]("saltutil.pillar_refresh", "The same as saltutil.refresh_pillar."),
		modules.Define[Sync]("saltutil.sync_outputters", "The same as saltutil.sync_output."),
		modules.Define[Refresh]("saltutil.refresh_grains", "Changes nothing, as under salt-call: each run detects the grains, and so does a state with reload_grains."),
		modules.Define[Refresh]("saltutil.refresh_modules", "Changes nothing, as under salt-call: each run loads the modules."),
	}
	for kind := range strings.FieldsSeq(kinds) {
		definitions = append(definitions,
			modules.Define[Sync]("saltutil.sync_"+kind, "Copies nothing, and returns an empty list: gosalt keeps no copy of a formula's Python."))
	}
	return append(definitions, releaseFunctions()...)
}

// Sync is the saltutil.sync functions.
type Sync struct {
	Saltenv []string   `salt:"saltenv" doc:"The environments; it makes no difference."`
	Refresh bool       `salt:"refresh" doc:"Whether to reload afterwards; it makes no difference."`
	_       args.Inert `salt:"extmod_whitelist|extmod_blacklist|clean_pillar_cache"`
}

func (*Sync) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.NewList(), nil
}

type SyncAll struct{ Sync }

func (*SyncAll) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	copied := value.NewDict()
	for kind := range strings.FieldsSeq(kinds) {
		copied.With(kind, value.NewList())
	}
	return copied, nil
}

// Refresh is the saltutil.refresh functions.
type Refresh struct {
	_ args.Inert `salt:"wait|timeout|clean_cache|refresh_pillar|clean_pillar_cache|async"`
}

func (*Refresh) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.Bool(true), nil
}
