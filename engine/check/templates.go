package check

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/journal"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/states"
	"gosalt/states/file"
)

// templateWatch is a node's minion.Renderer during a trial. It records a template's fault and lets the
// run go on without the template, so that one fault hides no other.
type templateWatch struct {
	minion.Renderer
	trial *trial
	// busy is set while a template runs: the fault of one that it renders is its own.
	busy bool
	// turnStart is the number of faults when the current state's turn began, or -1 while compiling.
	turnStart int
	// rendered are the files that were rendered in that turn.
	rendered []renderedFile
	// read holds the variables that those have read.
	read map[string]bool
}

type renderedFile struct {
	path string
	// text is nil if the template failed.
	text *diag.Source
}

func watchTemplates(t *trial) *templateWatch {
	watch := &templateWatch{Renderer: t.Node.Env.Renderer, trial: t, turnStart: -1, read: map[string]bool{}}
	t.Node.Env.Renderer = watch
	return watch
}

func (w *templateWatch) beginTurn() {
	w.turnStart, w.rendered = len(w.trial.faults), nil
	clear(w.read)
}

func (w *templateWatch) endTurn() []*fault { return w.trial.faults[w.turnStart:] }

func (w *templateWatch) record(template minion.Template, err error) {
	for _, added := range w.trial.add(BadTemplate, nil, diag.At(template.Source.At(1), err)) {
		added.template = template.Source
	}
}

// Data implements minion.Renderer.
func (w *templateWatch) Data(ctx context.Context, env *minion.Env, template minion.Template) (value.Value, error) {
	if w.busy || w.turnStart >= 0 {
		return w.Renderer.Data(ctx, env, template)
	}
	w.busy = true
	data, err := w.Renderer.Data(ctx, env, template)
	if w.busy = false; err == nil {
		return data, nil
	}
	w.record(template, err)
	w.trial.broken = append(w.trial.broken, template.Source)
	return plainIncludes(template.Source), nil
}

// plainIncludes returns what an SLS that does not render is sure to include: the plain names at the head
// of an include list that no Jinja block encloses.
func plainIncludes(source *diag.Source) value.Value {
	before, list, found := strings.Cut("\n"+source.Text, "\ninclude:")
	if !found || strings.Count(before, " if ")+strings.Count(before, " for ") > strings.Count(before, "endif")+strings.Count(before, "endfor") {
		return value.None
	}
	includes := value.NewList()
	for offset, line := range strings.Split(list, "\n")[1:] {
		name, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isItem || strings.ContainsAny(name, "{#:'\"") {
			break
		}
		includes.Items = append(includes.Items, value.Str(strings.TrimSpace(name)))
		includes.Places = append(includes.Places, source.At(strings.Count(before, "\n")+2+offset))
	}
	return value.NewDict().With("include", includes)
}

// Text implements minion.Renderer.
func (w *templateWatch) Text(ctx context.Context, env *minion.Env, template minion.Template) (*diag.Source, error) {
	if w.busy {
		return w.Renderer.Text(ctx, env, template)
	}
	name, _ := template.Variables.Field("name").(value.Str)
	w.busy, template.Variables = true, value.NewLazyDict(watchedVariables{template.Variables, w.read})
	text, err := w.Renderer.Text(ctx, env, template)
	w.busy, w.rendered = false, append(w.rendered, renderedFile{string(name), text})
	if err == nil || template.Path == "" {
		// Inline text has no lines of its own: its fault belongs to the state.
		return text, err
	}
	w.record(template, err)
	return &diag.Source{}, nil
}

// watchedVariables is a value.Filler that notes which variables a template reads.
type watchedVariables struct {
	all  *value.Dict
	read map[string]bool
}

func (v watchedVariables) Fill(name string) []value.Entry {
	entry := v.all.Entry(value.Str(name))
	if entry.Value == nil {
		return nil
	}
	v.read[name] = true
	return []value.Entry{entry}
}

func (v watchedVariables) FillAll() []value.Entry { return v.all.Entries() }

// readSource plans a state that did not get as far as its source, since on another day it will. Planning
// changes nothing.
func (t *trial) readSource(ctx context.Context, decoded engine.Decoded, result *engine.Result) {
	if decoded.Definition.New == nil || decoded.Module != "file" && decoded.Module != "cmd" && decoded.Module != "archive" ||
		decoded.Arguments.Field("source") == nil && decoded.Arguments.Field("sources") == nil {
		return
	}
	state := decoded.Definition.New()
	_, err := args.BindKnown(state, value.Args{Keywords: decoded.Arguments})
	if managed, ok := state.(*file.Managed); ok && managed.Name != "" {
		if result.Changed() && managed.Engine == "" {
			return
		}
		managed.Replace, managed.Create = true, true
	} else if err != nil || !result.Blocked && !result.Guarded && !result.Skipped && decoded.Fault == nil {
		return
	}
	env := t.Node.Env.In(decoded.Env).In(decoded.Saltenv)
	_, err = state.Plan(ctx, &states.Env{Env: env, Journal: journal.Open(env.Config.StateDir()), Declaration: decoded.Declaration})
	for _, single := range diag.Split(err) {
		if code, _ := classify(single, StateFails); code == MissingSource || errors.Is(single, cp.ErrNoHash) {
			t.add(code, decoded.Chunk, atArgument(decoded.Chunk, single))
		}
	}
}

// templateMentions reports whether an unknown argument of file.managed is a variable of its template, as Salt
// allows, even in a branch that this node does not take.
func (t *trial) templateMentions(ctx context.Context, decoded engine.Decoded, unknown *diag.Error) bool {
	managed, ok := decoded.State.(*file.Managed)
	if !ok || managed.Engine == "" {
		return false
	}
	source := t.rootSource(ctx, decoded, managed)
	if source == nil {
		return managed.Given() // a template that is not at hand may read anything
	}
	for line := range strings.Lines(source.Text) {
		if _, code, found := strings.Cut(line, "{"); found && slices.Contains(identifiers(code), argumentOf(unknown)) {
			return true
		}
	}
	return false
}

// argumentOf returns the name with which the fault of an unknown argument ends.
func argumentOf(unknown *diag.Error) string {
	message := unknown.Cause.Error()
	return message[strings.LastIndex(message, " ")+1:]
}

// rootSource returns the text of a state's salt:// source, or nil.
func (t *trial) rootSource(ctx context.Context, decoded engine.Decoded, managed *file.Managed) *diag.Source {
	if !managed.Given() {
		return nil
	}
	found, err := managed.Resolve(ctx, t.Node.Env.In(decoded.Env).In(decoded.Saltenv), string(managed.Name))
	if err != nil || found.InRoots == nil {
		return nil
	}
	source, _ := found.InRoots.Source() // binary content is no text
	return source
}

// renderMeta renders a checkout's meta/ templates, which monitoring and documentation formulas include.
func (t *trial) renderMeta(ctx context.Context) {
	if t.project.Checkout == "" {
		return
	}
	env := t.Node.Env
	t.templates.beginTurn()
	for _, sls := range t.Subject.SLS {
		files, _ := env.Files.List(env.Saltenv, path.Join(sls, "meta")) // the compile has reported a bad name
		for _, meta := range files {
			if template, err := minion.TemplateOf(meta); err == nil && path.Ext(meta.Path) == ".yml" {
				template.Pipeline = "jinja"
				_, _ = t.templates.Text(ctx, env, template) // the watch keeps the fault
			}
		}
	}
	for _, added := range t.templates.endTurn() {
		added.doubt("this fails only on a node where another formula includes the file")
	}
}
