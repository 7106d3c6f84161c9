package render

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/jinja/filters"
	"gosalt/internal/jinja/saltfilters"
	"gosalt/internal/value"
)

// library is what Salt offers one rendering: its variables, functions, filters and tests.
type library struct {
	// ctx is that of the template that is running, which may be an import.
	ctx context.Context
	job Job
	// place has sls, tpldir and their kin. It is nil for the template of a file.
	place *value.Dict
	// record is set while an import is recorded.
	record *record
}

func newLibrary(ctx context.Context, job Job) *library {
	names := &library{ctx: ctx, job: job}
	template := job.Template
	if template.SLS == "" {
		return names
	}
	dir := path.Dir(template.Path)
	slspath := dir
	if dir == "." {
		slspath = ""
	}
	names.place = location(dir, template.Path).
		With("sls", value.Str(template.SLS)).
		With("tplpath", value.Str(template.FullPath)).
		With("slspath", value.Str(slspath)).
		With("sls_path", value.Str(strings.ReplaceAll(slspath, "/", "_"))).
		With("slsdotpath", value.Str(strings.ReplaceAll(slspath, "/", "."))).
		With("slscolonpath", value.Str(strings.ReplaceAll(slspath, "/", ":")))
	return names
}

// location returns the variables that say where a template lies.
func location(dir, file string) *value.Dict {
	dotted := ""
	if dir != "." {
		dotted = strings.ReplaceAll(dir, "/", ".")
	}
	return value.NewDict().With("tpldir", value.Str(dir)).With("tplfile", value.Str(file)).With("tpldot", value.Str(dotted))
}

// vary is for a step that an import's record cannot vouch for.
func (l *library) vary() {
	if l.record != nil {
		l.record.isVoid = true
	}
}

// variable returns one of the globals that differ from one rendering to the next, or nil.
func (l *library) variable(name string) value.Value {
	return cmp.Or(l.job.Template.Variables.Field(name), l.place.Field(name))
}

func (l *library) Global(name string) value.Value {
	if l.record != nil {
		l.record.noteVariable(&l.record.globals, value.Str(name), l.variable(name))
	}
	if found := l.job.Template.Variables.Field(name); found != nil {
		return found
	}
	switch env := l.job.Env; name {
	case "salt":
		return functions{l}
	case "grains":
		return env.Grains
	case "pillar":
		return env.Pillar
	case "opts":
		return env.Config.Opts
	case "saltenv":
		return value.Str(env.Saltenv)
	case "ifelse":
		return functions{l}.bind("match.ifelse")
	case "show_full_context":
		return fullContext{l}
	}
	return cmp.Or(l.place.Field(name), saltfilters.Global(name))
}

// variableNames lists the globals that are data.
func (l *library) variableNames() []string {
	names := slices.AppendSeq([]string{"grains", "pillar", "opts", "saltenv"}, l.place.Names())
	return slices.AppendSeq(names, l.job.Template.Variables.Names())
}

func (l *library) GlobalNames() []string {
	return slices.AppendSeq(append(l.variableNames(), "salt", "ifelse", "show_full_context"), saltfilters.GlobalNames())
}

// varies tells the filters that may give another answer to the same input.
func varies(filter string) bool {
	return strings.HasPrefix(filter, "rand") || filter == "gen_mac" || filter == "strftime" || filter == "date_format"
}

// Salt's filters replace Jinja's of the same name.
func (l *library) Filter(name string) expr.Filter {
	if l.record != nil && (varies(name) || l.machineFilter(name) != nil) {
		l.vary()
	}
	if filter := saltfilters.Filter(name); filter != nil {
		return filter
	}
	if filter := filters.Filter(name); filter != nil {
		return filter
	}
	return l.machineFilter(name)
}

func (*library) FilterNames() []string {
	return slices.AppendSeq(append(filters.FilterNames(), strings.Fields(machineFilterNames)...), saltfilters.FilterNames())
}

func (*library) Test(name string) expr.Test {
	if test := saltfilters.Test(name); test != nil {
		return test
	}
	return filters.Test(name)
}

func (*library) TestNames() []string {
	return slices.AppendSeq(filters.TestNames(), saltfilters.TestNames())
}

// fullContext is show_full_context(): the variables that its caller sees.
type fullContext struct{ library *library }

func (fullContext) Type() string { return "function" }

func (fullContext) Call(value.Args) (value.Value, error) {
	return nil, errors.New("only a template can call show_full_context")
}

func (c fullContext) CallIn(caller *expr.Scope, args value.Args) (value.Value, error) {
	if _, err := args.Match(0); err != nil {
		return nil, expr.Blame("show_full_context", err)
	}
	all := value.NewDict()
	for _, name := range c.library.variableNames() {
		all.With(name, c.library.Global(name))
	}
	for _, entry := range caller.Snapshot().Entries() {
		all.Put(entry)
	}
	return value.DeepCopy(all), nil
}
