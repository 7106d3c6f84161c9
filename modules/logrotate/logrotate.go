// Package logrotate reads logrotate's configuration, and edits single directives in it.
package logrotate

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getCall]("logrotate.get", "Returns a directive or a log's block, or else false."),
		modules.Define[setCall]("logrotate.set", "Sets a global directive, or one in a log's block."),
		modules.Define[showCall]("logrotate.show_conf", "Returns the configuration, with what it includes."),
	}
}

// Main is the argument that says where the configuration starts.
type Main struct {
	File host.Path `salt:"conf_file" default:"/etc/logrotate.conf" doc:"The main file."`
}

type showCall struct{ Main }

func (c showCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	config, err := load(h, c.File)
	if err != nil {
		return nil, err
	}
	return config.data(), nil
}

type getCall struct {
	Key       string `salt:"key,required" doc:"A global directive, or the log of a block."`
	Directive string `salt:"value" doc:"A directive in that block."`
	Main
}

func (c getCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	config, err := load(h, c.File)
	if err != nil {
		return nil, err
	}
	found := config.data().Field(c.Key)
	if c.Directive != "" {
		block, _ := found.(*value.Dict)
		found = block.Field(c.Directive)
	}
	if found == nil {
		return value.Bool(false), nil
	}
	return found, nil
}

type setCall struct{ Setting }

func (c *setCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	edit, err := c.Edit(h)
	if err != nil {
		return nil, err
	}
	if err := edit.Save(h); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}
