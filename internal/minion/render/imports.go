package render

import (
	"path"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// A formula imports its map.jinja in each of its files. A simulated node evaluates it again only if what it
// read has changed, and otherwise gives the importer a copy of its own. An import that does anything which a
// record cannot vouch for, such as changing the pillar or defining a macro, is evaluated each time.

// imports is what a node keeps of them.
type imports struct {
	known map[importKey]*imported
	// active is the record that is being made, to which the watched roots report.
	active  *record
	watched []*value.Dict
}

type importKey struct {
	template *jinja.Template
	saltenv  string
	// isHeard keeps a reader from missing the lookups of an import that ran without it.
	isHeard bool
}

type imported struct {
	*record
	// credit is spent by making a record and earned by using one, so that a template which defeats them is left alone.
	credit int
}

const firstCredit = 3

// record is one evaluation of an import: all that it read, and what came of it.
type record struct {
	// roots are the pillar, the grains and the settings, and data is what was read of them.
	roots [3]*value.Dict
	data  value.Snapshot
	// given and globals are the variables of the importer and of the rendering, with a nil Value for an absent one.
	given, globals []value.Entry
	questions      []question
	loads          []string
	isVoid         bool

	variables *value.Mould
	output    *diag.Source
}

// question is the call of a function that only looks at the machine.
type question struct {
	function  string
	arguments value.Args
	answer    value.Value
}

func rootsOf(env *minion.Env) [3]*value.Dict {
	return [3]*value.Dict{env.Pillar, env.Grains, env.Config.Opts}
}

// evaluate is the Evaluate of a jinja.Env.
func (l *loader) evaluate(template *jinja.Template, given *value.Dict, run jinja.Evaluation) (*jinja.Module, error) {
	if outer := l.library.record; outer != nil {
		return outer.runInner(given, run)
	}
	env := l.library.job.Env
	all := minion.Remember[imports](env)
	key := importKey{template, env.Saltenv, expr.ReaderOf(l.library.ctx) != nil}
	own := all.known[key]
	switch {
	case own == nil:
		// Many a template is imported only once.
		if all.known == nil {
			all.known = map[importKey]*imported{}
		}
		all.known[key] = &imported{credit: firstCredit}
		return run(given)
	case own.record != nil && l.repeats(own.record, given):
		own.credit++
		return &jinja.Module{Variables: own.variables.Cast(), Output: own.output, Copied: own.variables.Size()}, nil
	case own.credit == 0 || all.active != nil:
		return run(given)
	}
	own.credit--
	made := all.begin(env)
	l.library.record = made
	module, err := run(made.watchGiven(given))
	l.library.record = nil
	all.active = nil
	own.record = nil
	if err == nil && made.finish(module) {
		own.record = made
	}
	return module, err
}

func (all *imports) begin(env *minion.Env) *record {
	all.active = &record{roots: rootsOf(env)}
	for _, root := range all.active.roots {
		all.active.data.AddKeys(root)
		if root == nil || slices.Contains(all.watched, root) {
			continue
		}
		all.watched = append(all.watched, root)
		root.Watch(func(key value.Value) {
			if all.active != nil {
				all.active.data.AddMember(root, key)
			}
		})
	}
	return all.active
}

func (r *record) watchGiven(given *value.Dict) *value.Dict {
	watched := given.Copy()
	watched.Watch(func(key value.Value) {
		if key == nil {
			r.isVoid = true
			return
		}
		r.noteVariable(&r.given, key, given.Get(key))
	})
	return watched
}

func (r *record) noteVariable(known *[]value.Entry, name, found value.Value) {
	r.isVoid = r.isVoid || found != nil && !value.IsScalar(found)
	if !slices.ContainsFunc(*known, func(entry value.Entry) bool { return entry.Key == name }) {
		*known = append(*known, value.Entry{Key: name, Value: found})
	}
}

// runInner vouches for an import within the recorded one only if that is mere text, as a file of defaults is.
func (r *record) runInner(given *value.Dict, run jinja.Evaluation) (*jinja.Module, error) {
	watched := given.Copy()
	watched.Watch(func(key value.Value) { r.isVoid = r.isVoid || key == nil || given.Get(key) != nil })
	module, err := run(watched)
	r.isVoid = r.isVoid || err != nil || module.Variables.Len() > 0
	return module, err
}

// noteLoad is told whether the rendering has loaded that file before. What such a load or a relative one gives depends on the others.
func (r *record) noteLoad(name string, isRepeated bool) {
	r.isVoid = r.isVoid || isRepeated || strings.HasPrefix(name, ".") || path.IsAbs(name)
	r.loads = append(r.loads, name)
}

func (r *record) noteCall(function string, arguments value.Args, answer value.Value) {
	switch function {
	case "pillar.get", "pillar.fetch", "pillar.item", "pillar.keys", "pillar.filter_by", "grains.get", "grains.item",
		"grains.filter_by", "config.get", "defaults.merge", "defaults.deepcopy", "slsutil.merge", "slsutil.update":
		r.isVoid = r.isVoid || answer == nil
	case "cmd.run", "cmd.shell", "cmd.run_stdout", "cmd.retcode", "cmd.which", "cmd.has_exec", "pkg.version",
		"file.file_exists", "file.directory_exists":
		values := append(slices.Clone(arguments.Positional), answer)
		for _, argument := range arguments.Keywords.All() {
			values = append(values, argument)
		}
		r.isVoid = r.isVoid || slices.ContainsFunc(values, func(v value.Value) bool { return !value.IsScalar(v) })
		r.questions = append(r.questions, question{function, arguments, answer})
	default:
		r.isVoid = true
	}
}

// finish reports whether the record can stand for another evaluation.
func (r *record) finish(module *jinja.Module) bool {
	if r.isVoid || !r.data.Holds() {
		return false
	}
	r.variables = value.NewMould(module.Variables, &r.data)
	r.output = module.Output
	return r.variables != nil
}

// repeats reports whether the import would read the same now. Its questions are asked again, so that each guess
// shows, and its files are loaded again, which moves tpldir.
func (l *loader) repeats(r *record, given *value.Dict) bool {
	isGivenOtherwise := func(read value.Entry) bool { return !value.Identical(read.Value, given.Get(read.Key)) }
	isSetOtherwise := func(read value.Entry) bool {
		return !value.Identical(read.Value, l.library.variable(value.Text(read.Key)))
	}
	isLoaded := func(name string) bool { return l.loaded[name] != nil }
	if r.roots != rootsOf(l.library.job.Env) || slices.ContainsFunc(r.given, isGivenOtherwise) ||
		slices.ContainsFunc(r.globals, isSetOtherwise) || slices.ContainsFunc(r.loads, isLoaded) || !r.data.Holds() {
		return false
	}
	for _, asked := range r.questions {
		answer, err := l.library.query(asked.function, asked.arguments)
		if err != nil || !value.Identical(answer, asked.answer) {
			return false
		}
	}
	for _, name := range r.loads {
		_, _, _ = l.Load(name, nil) // a simulated node's sources do not change, so it ends as it did
	}
	return true
}
