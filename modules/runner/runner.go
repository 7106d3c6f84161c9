// Package runner is Salt's runners, as far as they make sense without a bus, and the functions with which an
// orchestration reaches them and the nodes.
package runner

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Command]("saltutil.cmd", "In an orchestration, calls a function on other nodes, and returns ret and retcode for each."),
		modules.Define[Run]("saltutil.runner", "Calls one of Salt's runners. Outside an orchestration only mine.get works."),
	}
}

// runners is the table of runners. The docs list them by hand.
func runners() modules.Table {
	here := func(name, function string) modules.Definition {
		return modules.Definition{Name: name, New: func() modules.Function { return &local{function: function} }}
	}
	everywhere := func(name, function string) modules.Definition {
		return modules.Definition{Name: name, New: func() modules.Function { return &gathering{function: function} }}
	}
	presence := func(name string, up, down bool) modules.Definition {
		return modules.Definition{Name: name, New: func() modules.Function { return &roll{up: up, down: down} }}
	}
	table := modules.NewTable([]modules.Definition{
		here("config.get", "config.get"), here("event.send", "event.send"), here("http.query", "http.query"),
		here("mine.get", "mine.get"), here("salt.cmd", ""), here("test.arg", "test.arg"), here("test.sleep", "test.sleep"),
		here("state.orchestrate", "state.sls"), here("state.orch", "state.sls"), here("state.sls", "state.sls"),
		here("state.orchestrate_single", "state.single"), here("state.orchestrate_high", "state.high"),
		here("fileserver.envs", "cp.envs"), here("fileserver.file_list", "cp.list_master"), here("fileserver.dir_list", "cp.list_master_dirs"),
		everywhere("cache.grains", "grains.items"), everywhere("cache.pillar", "pillar.items"), everywhere("mine.update", "mine.update"),
		presence("manage.up", true, false), presence("manage.present", true, false), presence("manage.alived", true, false),
		presence("manage.joined", true, false), presence("manage.down", false, true), presence("manage.not_present", false, true),
		presence("manage.status", true, true),
		modules.Define[showPillar]("pillar.show_pillar", ""), modules.Define[execute]("salt.execute", ""),
	})
	// gosalt fetches its git remotes as it starts, and keeps none of the other caches that these renew.
	for name := range strings.FieldsSeq("fileserver.update fileserver.clear_cache fileserver.clear_file_list_cache git_pillar.update " +
		"cache.clear_all cache.clear_grains cache.clear_pillar saltutil.sync_all saltutil.sync_modules saltutil.sync_states " +
		"saltutil.sync_grains saltutil.sync_pillar saltutil.sync_runners saltutil.sync_utils") {
		table[name] = modules.Define[renew](name, "")
	}
	return table
}

// Check fails for a runner that gosalt lacks.
func Check(name string) error {
	table := runners()
	if table.Has(name) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "the runner %s is %w", name, args.ErrUnsupported).Suggest(name, table.Names())
}

// RunsStates reports whether a runner's answer is the results of states.
func RunsStates(name string) bool { return strings.HasPrefix(name, "state.") }

// Invocation returns the call of the controller that a runner's command line stands for.
func Invocation(name string, given value.Args) (string, value.Args) {
	if own, isLocal := runners()[name].New().(*local); isLocal && RunsStates(name) {
		return own.function, given
	}
	keywords := value.NewDict().With("arg", value.NewList(given.Positional...)).With("kwarg", given.Keywords)
	return "saltutil.runner", value.Args{Positional: []value.Value{value.Str(name)}, Keywords: keywords}
}

type Run struct {
	Name string `salt:"name,required" doc:"The runner, such as mine.get."`
	Arguments
	More *value.Dict `salt:"kwargs,extra" doc:"Further named arguments."`

	_ args.Inert `salt:"full_return|saltenv|jid|asynchronous"`
}

func (r *Run) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := Check(r.Name); err != nil {
		return nil, err
	}
	// The pillar of a node renders on the controller too, and must get no more than the node may.
	if env.Fleet == nil && r.Name != "mine.get" {
		return nil, master.ErrNoFleet
	}
	arguments := r.For(r.Name)
	value.Update(arguments.Keywords, r.More, false)
	return runners().Call(ctx, env, h, r.Name, arguments)
}

// local is a runner that is one of the controller's own functions. Without one, its first argument names it.
type local struct {
	Positional []value.Value `salt:"args,rest"`
	Keywords   *value.Dict   `salt:"kwargs,extra"`
	function   string
}

func (l *local) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	arguments := value.Args{Positional: l.Positional, Keywords: l.Keywords.Copy()}
	function := l.function
	if named := arguments.Keywords.Field("fun"); function == "" && named != nil {
		function = value.Text(named)
		arguments.Keywords.Delete(value.Str("fun"))
	} else if function == "" && len(l.Positional) > 0 {
		function = value.Text(l.Positional[0])
		arguments.Positional = l.Positional[1:]
	}
	return env.Call(ctx, h, function, arguments)
}

// Nodes is a target that is all nodes by default.
type Nodes struct {
	Words []string `salt:"tgt" default:"*"`
	Kind  string   `salt:"tgt_type|expr_form" default:"glob"`

	_ args.Inert `salt:"timeout|gather_job_timeout|output"`
}

func (n Nodes) ask(ctx context.Context, env *minion.Env, h host.Host, function string) ([]master.Answer, error) {
	return Reach(ctx, env, h, master.Target{Words: n.Words, Kind: n.Kind}, 0, master.Job{Function: function})
}

// gathering is a runner that maps each node to a function's answer.
type gathering struct {
	Nodes
	function string
}

func (g *gathering) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answers, err := g.ask(ctx, env, h, g.function)
	if err != nil {
		return nil, err
	}
	return Values(answers)
}

// roll is a runner that lists the nodes that answer, those that do not, or both.
type roll struct {
	Nodes
	up, down bool
}

func (r *roll) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answers, err := r.ask(ctx, env, h, "test.ping")
	if err != nil {
		return nil, err
	}
	up, down := value.NewList(), value.NewList()
	for _, answer := range answers {
		if answer.Failed() {
			down.Append(value.Str(answer.Node))
		} else {
			up.Append(value.Str(answer.Node))
		}
	}
	switch {
	case r.up && r.down:
		return value.NewDict().With("up", up).With("down", down), nil
	case r.up:
		return up, nil
	}
	return down, nil
}

type showPillar struct {
	Node string `salt:"minion,required"`
}

func (s *showPillar) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	all, err := (&gathering{Nodes{Words: []string{s.Node}, Kind: "list"}, "pillar.items"}).Call(ctx, env, h)
	if err != nil {
		return nil, err
	}
	pillar := all.(*value.Dict).Field(s.Node)
	if pillar == nil {
		return nil, fmt.Errorf("there is no node %s", s.Node)
	}
	return pillar, nil
}

type renew struct {
	Keywords *value.Dict `salt:"kwargs,extra"`
}

func (*renew) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.Bool(true), nil
}

type Command struct {
	Words    []string `salt:"tgt,required" doc:"The nodes."`
	Function string   `salt:"fun,required" doc:"The execution function."`
	Arguments
	Kind  string       `salt:"tgt_type|expr_form" default:"glob" doc:"The kind of target."`
	Batch master.Batch `salt:"batch" doc:"How many nodes work at once: a number, or a share such as 25%."`

	_ args.Inert       `salt:"timeout|ssh|expect_minions"`
	_ args.Unsupported `salt:"ret"`
}

func (c *Command) answers(ctx context.Context, env *minion.Env, h host.Host) ([]master.Answer, error) {
	job := master.Job{Function: c.Function, Arguments: c.For(c.Function), Batch: c.Batch}
	answers, err := Reach(ctx, env, h, master.Target{Words: c.Words, Kind: c.Kind}, 0, job)
	if err != nil {
		return nil, err
	}
	// A template that went on without a node would leave it out of all that follows.
	if _, err := Values(answers); err != nil {
		return nil, err
	}
	return answers, nil
}

func (c *Command) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answers, err := c.answers(ctx, env, h)
	if err != nil {
		return nil, err
	}
	byNode := value.NewDict()
	for _, answer := range answers {
		byNode.With(answer.Node, value.NewDict().With("ret", answer.Value).With("retcode", value.Int(answer.Retcode)))
	}
	return byNode, nil
}

type execute struct{ Command }

func (e *execute) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answers, err := e.answers(ctx, env, h)
	if err != nil {
		return nil, err
	}
	return Values(answers)
}
