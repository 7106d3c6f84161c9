package x509

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/x509"
	"gosalt/states"
)

// draft is a file on its way to a plan.
type draft struct {
	*Target
	x509.Changes
	noun   string
	data   []byte
	exists bool
	// old is empty, and fault says why, if the file cannot be parsed.
	old   x509.Bundle
	fault error
	// private is the mode of a file that gets a key, and otherwise zero.
	private host.Mode
}

func (t *Target) draft(view host.View, noun, passphrase string) (*draft, error) {
	data, exists, err := t.read(view)
	if err != nil {
		return nil, err
	}
	d := &draft{Target: t, Changes: x509.Changes{Dict: value.NewDict()}, noun: noun, data: data, exists: exists}
	d.old, d.fault = x509.Parse(view, data, passphrase)
	return d, nil
}

func (d *draft) unwanted() bool { return !d.exists && !d.Create }

// noteNew is for a file that holds nothing to compare.
func (d *draft) noteNew() {
	d.Note("created", !d.exists, value.Str(d.Name))
	d.Note("replaced", d.exists, value.Str(d.Name))
}

// plan plans the file with its content or, with nil, only its attributes.
func (d *draft) plan(ctx context.Context, env *states.Env, content value.Value) (states.Plan, error) {
	managed := d.managed(content, d.private != 0)
	if d.private != 0 {
		d.keepPrivate(env.View(), managed, d.private)
	}
	return managed.Plan(ctx, env)
}

// composer makes the content of a file, once that is needed.
type composer func(context.Context, host.Host) ([]byte, error)

// finish plans to write what compose returns if anything differs, or else to correct the attributes.
func (d *draft) finish(ctx context.Context, env *states.Env, compose composer) (states.Plan, error) {
	attributes, err := d.plan(ctx, env, nil)
	switch {
	case err != nil:
		return states.Plan{}, err
	case d.Len() == 0 && attributes.Apply == nil:
		return states.Unchanged("The %s is in the correct state", d.noun), nil
	case d.Len() == 0:
		return delegated(attributes), nil
	}
	verb := "created"
	if d.exists {
		verb = "recreated"
	}
	apply := func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := d.checkPlace(h); err != nil {
			return states.Report{Delegate: fileManaged}, err
		}
		data, err := compose(ctx, h)
		if err != nil {
			return states.Report{}, err
		}
		if err := d.write(ctx, env, h, data); err != nil {
			return states.Report{Delegate: fileManaged}, err
		}
		return states.Report{Comment: fmt.Sprintf("The %s has been %s", d.noun, verb), Changes: d.Dict}, nil
	}
	preview := states.Report{Comment: fmt.Sprintf("The %s would have been %s", d.noun, verb), Changes: d.Dict}
	return states.Plan{Preview: preview, Apply: apply}, nil
}

// checkPlace keeps an authority from signing what could not be stored.
func (d *draft) checkPlace(view host.View) error {
	if _, err := d.Attrs(view); err != nil {
		return err
	}
	return file.CheckParent(view, d.Name, d.Makedirs)
}

func (d *draft) write(ctx context.Context, env *states.Env, h host.Host, data []byte) error {
	on := *env
	on.Env = env.On(h)
	plan, err := d.plan(ctx, &on, value.Bytes(data))
	if err == nil && plan.Apply != nil {
		_, err = plan.Apply(ctx, h)
	}
	return err
}

const fileManaged = "file.managed"

// delegated marks the reports of a plan as those of file.managed.
func delegated(plan states.Plan) states.Plan {
	apply := plan.Apply
	plan.Preview.Delegate = fileManaged
	plan.Apply = func(ctx context.Context, h host.Host) (states.Report, error) {
		report, err := apply(ctx, h)
		report.Delegate = fileManaged
		return report, err
	}
	return plan
}

// leastDays returns how many must be left, so that a short validity does not renew on every run.
func leastDays(given *int, usual, valid int) int {
	switch {
	case given != nil:
		return *given
	case valid <= usual:
		return valid / 3
	}
	return usual
}
