package check

import (
	"context"
	"errors"
	"path"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/states"
)

// templateWatch is a node's minion.Renderer during a trial. It records a template's fault and lets the
// run go on without the template, so that one fault hides no other.
type templateWatch struct {
	minion.Renderer
	trial *trial
	// busy is set while the pillar loads, and while a template runs: the fault of one that it renders is its own.
	busy bool
	// turnStart is the number of faults when the current state's turn began, or -1 while compiling.
	turnStart int
	// rendered are the files that were rendered in that turn.
	rendered []renderedFile
	// texts has, by path, all that has been rendered for files.
	texts map[string]string
}

type renderedFile struct {
	path string
	// text is nil if the template failed.
	text *diag.Source
}

// wrap is the Renderer of a sim.Subject.
func (w *templateWatch) wrap(inner minion.Renderer) minion.Renderer {
	w.Renderer = inner
	return w
}

func (w *templateWatch) beginTurn() {
	w.turnStart = len(w.trial.faults)
	w.rendered = nil
}

func (w *templateWatch) endTurn() []*fault { return w.trial.faults[w.turnStart:] }

func (w *templateWatch) record(template minion.Template, err error) {
	for _, added := range w.trial.add(BadTemplate, nil, diag.At(template.Source.At(1), err)) {
		added.template = template.Source
	}
}

func (w *templateWatch) Data(ctx context.Context, env *minion.Env, template minion.Template) (value.Value, error) {
	if w.busy || w.turnStart >= 0 {
		return w.Renderer.Data(ctx, env, template)
	}
	w.busy = true
	data, err := w.Renderer.Data(ctx, env, template)
	w.busy = false
	if err == nil {
		return data, nil
	}
	w.record(template, err)
	w.trial.broken = append(w.trial.broken, template.Source)
	return high.PlainIncludes(template.Source), nil
}

func (w *templateWatch) Text(ctx context.Context, env *minion.Env, template minion.Template) (*diag.Source, error) {
	if w.busy {
		return w.Renderer.Text(ctx, env, template)
	}
	name, _ := template.Variables.Field("name").(value.Str)
	w.busy = true
	text, err := w.Renderer.Text(ctx, env, template)
	w.busy, w.rendered = false, append(w.rendered, renderedFile{string(name), text})
	if err == nil {
		w.texts[string(name)] += text.Text + "\n"
	}
	if err == nil || template.Path == "" {
		// Inline text has no lines of its own: its fault belongs to the state.
		return text, err
	}
	w.record(template, err)
	return &diag.Source{}, nil
}

// readSource plans a state that did not get as far as its source, since on another day it will. Planning
// changes nothing.
func (t *trial) readSource(ctx context.Context, decoded engine.Decoded, result *engine.Result) {
	if decoded.Definition.New == nil || decoded.Arguments.Field("source") == nil && decoded.Arguments.Field("sources") == nil {
		return
	}
	state, env := decoded.Definition.New(), t.StateEnv(decoded)
	err := args.Pick(state, decoded.Arguments)
	hadTurn := !result.Blocked && !result.Guarded && !result.Skipped && decoded.Fault == nil
	if writer, ok := state.(states.Writer); ok && sharing(decoded) != states.AsFolder {
		contents := writer.Writes(ctx, env)
		if !path.IsAbs(string(contents[0].Path)) || result.Changed() && !contents[0].Templated {
			return
		}
		state = writer.Fresh()
	} else if err != nil || hadTurn || args.TakesAny(state) {
		return
	}
	_, err = state.Plan(ctx, env)
	for _, single := range diag.Split(err) {
		if code, _ := classify(single, StateFails); code == MissingSource || errors.Is(single, cp.ErrNoHash) {
			t.add(code, decoded.Chunk, atArgument(decoded.Chunk, single))
		}
	}
}

// renderMeta renders a checkout's meta/ templates, which monitoring and documentation formulas include.
func (t *trial) renderMeta(ctx context.Context) {
	if t.project.Checkout == "" {
		return
	}
	env := t.Env
	t.templates.beginTurn()
	applied := t.Subject.SLS
	if t.Subject.Top != nil {
		applied = t.project.Formula()
	}
	for _, sls := range applied {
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
