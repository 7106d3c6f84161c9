// Package sysfs is the execution function that sets the kernel's attributes below /sys.
package sysfs

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

const root host.Path = "/sys"

func Functions() []modules.Definition {
	return []modules.Definition{modules.Define[Write]("sysfs.write", "Sets an attribute below /sys.")}
}

type Write struct {
	Key   string `salt:"key,required" doc:"The attribute, with or without /sys before it."`
	Value string `salt:"value,required" doc:"What to write to it."`
}

func (w *Write) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := h.Resolve(root.Join(strings.TrimPrefix(w.Key, "/sys/")))
	if err != nil {
		return nil, err
	}
	if !root.Holds(path) {
		return nil, fmt.Errorf("%s is outside %s", path, root)
	}
	return value.Bool(true), h.PutFile(path, host.Bytes(w.Value+"\n"), host.Attrs{})
}
