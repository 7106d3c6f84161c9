package selinux

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Boolean is a switch of the policy, as it is now and after the next boot.
type Boolean struct {
	State       bool   `json:"state"`
	Default     bool   `json:"default"`
	Description string `json:"description,omitempty"`
}

func Booleans() record.Kind[Boolean] {
	return record.Kind[Boolean]{Name: "SELinux boolean", List: listBooleans}
}

func listBooleans(ctx context.Context, env *minion.Env) (map[string]Boolean, error) {
	listing, err := tool.Ask(ctx, env.View(), command("semanage", "boolean", "--list", "--noheading"))
	return parseBooleans(listing), err
}

// parseBooleans reads lines such as: httpd_use_nfs (on   ,  off)  Allow httpd to use nfs
func parseBooleans(listing string) map[string]Boolean {
	all := map[string]Boolean{}
	for line := range strings.Lines(listing) {
		name, rest, _ := strings.Cut(line, "(")
		pair, description, closed := strings.Cut(rest, ")")
		now, later, _ := strings.Cut(strings.ReplaceAll(pair, " ", ""), ",")
		if closed {
			all[strings.TrimSpace(name)] = Boolean{now == "on", later == "on", strings.TrimSpace(description)}
		}
	}
	return all
}

// OnOff is setsebool's word for a value.
func OnOff(on bool) string { return map[bool]string{true: "on", false: "off"}[on] }

// Values are booleans as they are to be. A nil one is to take the value that they share.
type Values map[string]*bool

// DecodeArg takes a mapping, or a list of names and mappings.
func (v *Values) DecodeArg(given value.Value) error {
	*v = Values{}
	var items []value.Value
	if _, isMapping := given.(*value.Dict); isMapping {
		given = value.NewList(given)
	}
	faults := []error{args.Decode(&items, given)}
	for _, item := range items {
		pairs, isMapping := item.(*value.Dict)
		if !isMapping {
			pairs = value.NewDict().With(value.Text(item), value.None)
		}
		for key, wanted := range pairs.All() {
			var on *bool
			if !value.IsNone(wanted) {
				faults = append(faults, args.Decode(&on, wanted))
			}
			faults = append(faults, new(Name).DecodeArg(key))
			(*v)[value.Text(key)] = on
		}
	}
	return errors.Join(faults...)
}

// Switching is a change of booleans, which one run of setsebool makes.
type Switching struct {
	Old, New map[string]*Boolean
	persist  bool
}

// Prepare leaves out the booleans that are right. On a simulated node every name exists, and is off.
func (v Values) Prepare(ctx context.Context, env *minion.Env, persist bool) (Switching, error) {
	change := Switching{Old: map[string]*Boolean{}, New: map[string]*Boolean{}, persist: persist}
	all, err := Booleans().All(ctx, env)
	if err != nil {
		return change, err
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		old, exists := all[name]
		switch {
		case v[name] == nil:
			return change, errors.New("the boolean " + name + " is given no value")
		case !exists && !env.View().RunMode().IsOffline():
			missing := &diag.Error{Cause: host.Missing("the policy has no boolean %s", name)}
			return change, missing.Suggest(name, maps.Keys(all))
		}
		wanted := old
		wanted.State = *v[name]
		if persist {
			wanted.Default = *v[name]
		}
		if wanted != old {
			change.Old[name] = &old
			change.New[name] = &wanted
		}
	}
	if len(change.New) > 0 && !persist && Running(env.View()) == Disabled && !env.View().RunMode().IsOffline() {
		return change, errors.New("SELinux is disabled, so a boolean can only be set with persist: true")
	}
	return change, nil
}

func (s Switching) Make(ctx context.Context, h host.Host) error {
	if len(s.New) == 0 {
		return nil
	}
	argv := []string{"setsebool"}
	if s.persist {
		argv = append(argv, "-P")
	}
	for _, name := range slices.Sorted(maps.Keys(s.New)) {
		argv = append(argv, name+"="+OnOff(s.New[name].State))
	}
	s.keep(ctx, h)
	return Booleans().Become(ctx, h, s.New, running(argv...))
}

func (b Boolean) describe() *value.Dict {
	return value.NewDict().With("State", value.Str(OnOff(b.State))).With("Default", value.Str(OnOff(b.Default))).
		With("Description", value.Str(b.Description))
}

type describer interface{ describe() *value.Dict }

func describeAll[T describer](ctx context.Context, env *minion.Env, kind record.Kind[T]) (value.Value, error) {
	all, err := kind.All(ctx, env)
	if err != nil {
		return nil, err
	}
	described := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		described.With(name, all[name].describe())
	}
	return described, nil
}

func describeOne[T describer](
	ctx context.Context, env *minion.Env, kind record.Kind[T], name string,
) (value.Value, error) {
	found, err := kind.Find(ctx, env, name)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return value.NewDict(), nil
	}
	return (*found).describe(), nil
}

type listBooleansCall struct{}

func (listBooleansCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return describeAll(ctx, env.On(h), Booleans())
}

type getBooleanCall struct {
	Name string `salt:"boolean,required" doc:"The boolean."`
}

func (c getBooleanCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return describeOne(ctx, env.On(h), Booleans(), c.Name)
}

type setBooleansCall struct {
	Pairs   Values `salt:"pairs,required" doc:"The booleans with their values."`
	Persist bool   `salt:"persist" doc:"Keep them after the next boot."`
}

func (c setBooleansCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	change, err := c.Pairs.Prepare(ctx, env.On(h), c.Persist)
	if err != nil {
		return nil, err
	}
	return succeeded(change.Make(ctx, h))
}

type setBooleanCall struct {
	Name    Name `salt:"boolean,required" doc:"The boolean."`
	Value   bool `salt:"value,required" doc:"on or off."`
	Persist bool `salt:"persist" doc:"Keep it after the next boot."`
}

func (c setBooleanCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return setBooleansCall{Values{string(c.Name): &c.Value}, c.Persist}.Call(ctx, env, h)
}
