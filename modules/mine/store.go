package mine

import (
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
)

// store is this node's own answers. Other nodes get only the open ones, so an answer that was made under
// allow_tgt stays private once its definition is gone.
type store struct{ open, restricted *value.Dict }

func openPath(env *minion.Env) host.Path { return env.Config.StateDir().Join("mine.yml") }

func restrictedPath(env *minion.Env) host.Path {
	return env.Config.StateDir().Join("mine-restricted.yml")
}

// Kept returns the answers that mine.send and mine.update have stored on this node for all to read.
func Kept(env *minion.Env, view host.View) (*value.Dict, error) {
	return modules.ReadMapping(view, openPath(env))
}

// load finds no answers for a user who may not read them.
func load(env *minion.Env, view host.View) (kept store, err error) {
	kept.open, err = Kept(env, view)
	if err == nil {
		kept.restricted, err = modules.ReadMapping(view, restrictedPath(env))
	}
	if errors.Is(err, fs.ErrPermission) {
		return store{value.NewDict(), value.NewDict()}, nil
	}
	return kept, err
}

func (s store) all() *value.Dict {
	answers := s.restricted.Copy()
	for _, entry := range s.open.Entries() {
		answers.Put(entry)
	}
	return answers
}

func restricts(keywords *value.Dict) bool { return value.Truth(keywords.Field("allow_tgt")) }

func (s store) put(name, answer value.Value, restricted bool) {
	into, from := s.open, s.restricted
	if restricted {
		into, from = from, into
	}
	from.Delete(name)
	into.Set(name, answer)
}

// edit changes the store. What mine_functions restricts is restricted, however it got there.
func edit(env *minion.Env, h host.Host, change func(store)) (value.Value, error) {
	kept, err := load(env, h)
	if err != nil {
		return nil, err
	}
	change(kept)
	configured, _ := Configured(env).(*value.Dict)
	for name, definition := range configured.All() {
		if answer := kept.open.Get(name); answer != nil && restricts(modules.ArgumentsOf(definition).Keywords) {
			kept.put(name, answer, true)
		}
	}
	if err := journal.MakeDir(h, env.Config.StateDir()); err != nil {
		return nil, err
	}
	if err := save(h, openPath(env), kept.open); err != nil {
		return nil, err
	}
	if kept.restricted.Len() == 0 {
		return value.Bool(true), h.Remove(restrictedPath(env))
	}
	return value.Bool(true), save(h, restrictedPath(env), kept.restricted)
}

func save(h host.Host, path host.Path, answers *value.Dict) error {
	text, err := pyyaml.Dump(answers, pyyaml.Options{KeepOrder: true})
	if err != nil {
		return err
	}
	return h.PutFile(path, host.Bytes(text), host.Attrs{Mode: new(host.Mode(0o600))})
}
