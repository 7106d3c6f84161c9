package pybridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/python"
	"gosalt/internal/value"
	"gosalt/states"
)

// offer looks for a function that gosalt lacks in the Salt and the extensions that the node's Python can import.
func (l *Functions) offer(kind python.Kind, name string) (python.Offer, bool) {
	if l.borrowed.Forbidden {
		return python.Offer{}, false
	}
	offer, err := l.borrowed.Offer(l.ctx, l.borrowing(l.env(), nil), kind, name)
	if err != nil {
		l.env().Log.Debug("cannot look for " + name + " in Salt: " + err.Error())
	}
	return offer, offer.Package != ""
}

// loadBorrowed reports whether Salt or an extension has an execution function. The error says why it does not load.
func (l *Functions) loadBorrowed(name string) (bool, error) {
	if _, offered := l.offer(python.Modules, name); !offered || !strings.Contains(name, ".") {
		return false, nil
	}
	return true, l.borrowed.Load(l.ctx, l.borrowing(l.env(), nil), python.Modules, name)
}

func (l *Functions) callBorrowed(
	ctx context.Context, env *minion.Env, h host.Host, name string, arguments value.Args,
) (value.Value, error) {
	offer, offered := l.offer(python.Modules, name)
	if !offered {
		return nil, l.explain(name)
	}
	return callPython(env, h, name, func() (value.Value, error) {
		l.announce(env, name, offer)
		return l.borrowed.Call(ctx, l.borrowing(env, h), name, arguments)
	})
}

// announce speaks of each function once.
func (l *Functions) announce(env *minion.Env, name string, offer python.Offer) {
	if !slices.Contains(l.announced, name) {
		l.announced = append(l.announced, name)
		env.Log.Warn(borrowedFrom(name, offer))
	}
}

func borrowedFrom(name string, offer python.Offer) string {
	return fmt.Sprintf("gosalt lacks %s, and runs it from the Python package %s", name, offer.Package)
}

// borrowing is scope for borrowed code, which finds its own kind by itself.
func (l *Functions) borrowing(env *minion.Env, h host.Host) python.Scope {
	builtins := builtinFunctions{library: l, env: env, host: h, forBorrowed: true}
	return python.Scope{Env: env, Builtins: map[python.Kind]python.Builtins{python.Modules: builtins}}
}

// withWayOut says how the node could come by what Salt has and gosalt lacks.
func (l *Functions) withWayOut(err error) error {
	if !errors.Is(err, args.ErrUnsupported) {
		return err
	}
	advice := "it runs from Salt or its extension (saltext.*) if the node's python3 can import that: " +
		"install it, or name Salt's own Python in the setting python_interpreter"
	if l.borrowed.Forbidden {
		advice += "; offline, it also takes --python"
	}
	return diag.Split(err)[0].Note(advice)
}

// State implements engine.Library for one node: the site's states, and then borrowed ones. Those are loaded
// only on their turn, since an earlier state may install the program that they drive.
func (l *Functions) State(name string) (states.Definition, error) {
	definition, err := l.states.State(name)
	if err != nil {
		return l.borrowedState(name, err)
	}
	return definition, nil
}

// borrowedState returns lack if nothing offers the state.
func (l *Functions) borrowedState(name string, lack error) (states.Definition, error) {
	offer, offered := l.offer(python.States, name)
	if !offered || !strings.Contains(name, ".") {
		return states.Definition{}, l.withWayOut(lack)
	}
	return define(pythonState{name: name, library: l.states, offer: offer}, offer.Watches), nil
}
