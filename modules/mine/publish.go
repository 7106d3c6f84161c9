package mine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/journal"
	"gosalt/internal/minion"
	"gosalt/internal/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/config"
)

func storePath(env *minion.Env) host.Path { return env.Config.StateDir().Join("mine.yml") }

// Kept returns the answers that mine.send and mine.update have stored on this node.
func Kept(env *minion.Env, view host.View) (*value.Dict, error) {
	return modules.ReadMapping(view, storePath(env))
}

// load is Kept, with no answers for a user who may not read them.
func load(env *minion.Env, view host.View) (*value.Dict, error) {
	kept, err := Kept(env, view)
	if errors.Is(err, fs.ErrPermission) {
		return value.NewDict(), nil
	}
	return kept, err
}

// edit changes this node's own answers.
func edit(env *minion.Env, h host.Host, change func(kept *value.Dict)) (value.Value, error) {
	kept, err := load(env, h)
	if err != nil {
		return nil, err
	}
	change(kept)
	text, err := pyyaml.Dump(kept, pyyaml.Options{KeepOrder: true})
	if err != nil {
		return nil, err
	}
	if err := journal.MakeDir(h, env.Config.StateDir()); err != nil {
		return nil, err
	}
	private := host.Mode(0o600)
	return value.Bool(true), h.PutFile(storePath(env), host.Bytes(text), host.Attrs{Mode: &private})
}

// answer calls the function that the keyword mine_function names, or else name. Only this node reads
// its own mine, so the keywords that restrict readers have nothing to restrict.
func answer(ctx context.Context, env *minion.Env, h host.Host, name string, arguments value.Args) (value.Value, error) {
	arguments.Keywords = arguments.Keywords.Copy()
	arguments.Keywords.Delete(value.Str("allow_tgt"))
	arguments.Keywords.Delete(value.Str("allow_tgt_type"))
	if function := arguments.Keywords.Delete(value.Str("mine_function")); value.Truth(function) {
		name = value.Text(function)
	}
	return env.Call(ctx, h, name, arguments)
}

// Collect calls each function of a mapping in the form of mine_functions, and returns the answers by name.
func Collect(ctx context.Context, env *minion.Env, h host.Host, definitions *value.Dict) (*value.Dict, error) {
	answers := value.NewDict()
	for _, entry := range definitions.Entries() {
		result, err := answer(ctx, env, h, value.Text(entry.Key), modules.ArgumentsOf(entry.Value))
		if err != nil {
			return nil, diag.At(entry.Pos, err)
		}
		answers.Set(entry.Key, result)
	}
	return answers, nil
}

// Configured returns the mine_functions of the node's settings and pillar.
func Configured(env *minion.Env) value.Value { return config.Merged(env, "mine_functions") }

// Definitions returns mine_functions, which may be a list of names or empty, as a mapping.
func Definitions(written value.Value) (*value.Dict, error) {
	definitions := value.NewDict()
	switch written := written.(type) {
	case *value.Dict:
		return written, nil
	case *value.List:
		for _, name := range value.Texts(written.Items) {
			definitions.With(name, value.None)
		}
	default:
		if value.Truth(written) {
			return nil, fmt.Errorf("mine_functions must be a mapping or a list, not a %s", written.Type())
		}
	}
	return definitions, nil
}

// Send is mine.send.
type Send struct {
	Name     string        `salt:"name|func,required" doc:"The function or, with the keyword mine_function, the name for its answer."`
	Args     []value.Value `salt:"args,rest" doc:"The function's arguments."`
	Keywords *value.Dict   `salt:"kwargs,extra" doc:"The function's keywords."`
}

// Call implements modules.Function.
func (s *Send) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	result, err := answer(ctx, env, h, s.Name, value.Args{Positional: s.Args, Keywords: s.Keywords})
	if err != nil {
		return nil, err
	}
	return edit(env, h, func(kept *value.Dict) { kept.With(s.Name, result) })
}

// Update is mine.update.
type Update struct {
	Clear     bool        `salt:"clear" doc:"Drop all other answers."`
	Functions value.Value `salt:"mine_functions" doc:"A mapping or list of functions to call in place of the configured ones."`
}

// Call implements modules.Function.
func (u *Update) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if !value.Truth(u.Functions) {
		if u.Functions = Configured(env); !value.Truth(u.Functions) {
			return value.None, nil
		}
	}
	definitions, err := Definitions(u.Functions)
	if err != nil {
		return nil, err
	}
	answers, err := Collect(ctx, env, h, definitions)
	if err != nil {
		return nil, err
	}
	return edit(env, h, func(kept *value.Dict) {
		if u.Clear {
			kept.Clear()
		}
		for _, entry := range answers.Entries() {
			kept.Put(entry)
		}
	})
}

// Delete is mine.delete.
type Delete struct {
	Function string `salt:"fun,required" doc:"The name of the answer."`
}

// Call implements modules.Function.
func (d *Delete) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(env, h, func(kept *value.Dict) { kept.Delete(value.Str(d.Function)) })
}

// Flush is mine.flush.
type Flush struct{}

// Call implements modules.Function.
func (*Flush) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), h.Remove(storePath(env))
}
