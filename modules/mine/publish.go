package mine

import (
	"cmp"
	"context"
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/config"
)

// answer calls the function that the keyword mine_function names, or else name, without the
// keywords that restrict readers.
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

type Send struct {
	Name     string        `salt:"name|func,required" doc:"The function or, with the keyword mine_function, the name for its answer."`
	Args     []value.Value `salt:"args,rest" doc:"The function's arguments."`
	Keywords *value.Dict   `salt:"kwargs,extra" doc:"The function's keywords."`
}

func (s *Send) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	result, err := answer(ctx, env, h, s.Name, value.Args{Positional: s.Args, Keywords: s.Keywords})
	if err != nil {
		return nil, err
	}
	return edit(env, h, func(kept store) { kept.put(value.Str(s.Name), result, restricts(s.Keywords)) })
}

type Update struct {
	Clear     bool        `salt:"clear" doc:"Drop all other answers."`
	Functions value.Value `salt:"mine_functions" doc:"A mapping or list of functions to call in place of the configured ones."`
}

func (u *Update) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if !value.Truth(u.Functions) {
		u.Functions = Configured(env)
		if !value.Truth(u.Functions) {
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
	return edit(env, h, func(kept store) {
		if u.Clear {
			kept.open.Clear()
			kept.restricted.Clear()
		}
		for name, result := range answers.All() {
			kept.put(name, result, restricts(modules.ArgumentsOf(definitions.Get(name)).Keywords))
		}
	})
}

type Delete struct {
	Function string `salt:"fun,required" doc:"The name of the answer."`
}

func (d *Delete) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(env, h, func(kept store) {
		kept.open.Delete(value.Str(d.Function))
		kept.restricted.Delete(value.Str(d.Function))
	})
}

type Flush struct{}

func (*Flush) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), cmp.Or(h.Remove(openPath(env)), h.Remove(restrictedPath(env)))
}
