// Package augeas edits and reads configuration files through augtool. The program only turns text into a tree
// and back: gosalt reads and writes the files, so a preview sees earlier states' edits and a write is atomic.
package augeas

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[executeCall]("augeas.execute", "Edits files with commands of Augeas."),
		modules.Define[getCall]("augeas.get", "Maps a path to its value, which is empty for a missing node."),
		modules.Define[matchCall]("augeas.match", "Maps the nodes that a path matches to their values."),
	}
}

type executeCall struct {
	Context  string   `salt:"context" doc:"The path that the commands' paths start from, such as /files/etc/hosts."`
	Lens     string   `salt:"lens" doc:"The lens, such as Shellvars.lns; by default the one that Augeas has for the file."`
	Commands []Change `salt:"commands,required" doc:"Commands: set, setm, mv, ins and rm."`
	LoadPath []string `salt:"load_path" doc:"Directories with further lenses."`
}

func (c executeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edits, err := Tree{Context: c.Context, Lens: c.Lens, LoadPath: c.LoadPath}.Edit(ctx, env, c.Commands)
	if err != nil {
		return nil, err
	}
	if err := edits.Save(h); err != nil {
		return nil, err
	}
	return value.NewDict().With("retval", value.Bool(true)), nil
}

type getCall struct {
	Path     string   `salt:"path,required" doc:"The node, such as /files/etc/hosts/1/ipaddr."`
	Below    string   `salt:"value" doc:"A further part of the path."`
	LoadPath []string `salt:"load_path" doc:"Directories with further lenses."`
}

func (c getCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	path := strings.TrimRight(strings.TrimRight(c.Path, "/")+"/"+strings.Trim(c.Below, "/"), "/")
	found, err := Tree{LoadPath: c.LoadPath}.Match(ctx, env, path)
	switch {
	case err != nil:
		return nil, err
	case found.Len() == 0:
		return value.NewDict().With(path, value.Str("")), nil
	case found.Len() > 1:
		return nil, fmt.Errorf("%s matches %d nodes; use augeas.match", path, found.Len())
	}
	return value.NewDict().With(path, found.Entries()[0].Value), nil
}

type matchCall struct {
	Path     string   `salt:"path,required" doc:"A path expression, such as /files/etc/hosts/*/ipaddr."`
	Value    string   `salt:"value" doc:"Keep only the nodes with this value."`
	LoadPath []string `salt:"load_path" doc:"Directories with further lenses."`
}

func (c matchCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, err := Tree{LoadPath: c.LoadPath}.Match(ctx, env, c.Path)
	if err != nil {
		return nil, err
	}
	kept := value.NewDict()
	for path, item := range found.All() {
		if c.Value == "" || item == value.Str(c.Value) {
			kept.Set(path, item)
		}
	}
	return kept, nil
}
