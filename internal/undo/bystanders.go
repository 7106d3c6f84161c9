package undo

import (
	"context"

	"gosalt/internal/host"
)

// isDelicate holds for what is changed in passing: by apt a hold, by usermod the owner of a file, by groupmod a
// user's group, and with the links of units a mask.
func (r *restorer) isDelicate(one subject) bool {
	switch kept := one.(type) {
	case *pkg:
		return kept.Hold != nil
	case *user:
		return kept.Entry != nil
	case *unit:
		return kept.Aspect == masked
	case *file:
		return kept.Kind != host.Absent && (!kept.Touched || r.hasUser)
	}
	return false
}

// settle restores again what a later step has disturbed.
func (r *restorer) settle(ctx context.Context) {
	looker := &looker{View: r, effects: -2}
	isDisturbed := func(touched *entry) bool {
		now, err := touched.look(ctx, looker)
		_, isFile := touched.subject.(*file)
		return err == nil && now != touched.was() && (!isFile || contentOf(now) == contentOf(touched.was()))
	}
	for _, next := range r.steps {
		if next.isRestored() && r.isDelicate(next.subject) && isDisturbed(next.entry) {
			next.end(attributesOf(next.subject).restore(ctx, r))
		}
	}
	for _, touched := range r.bystanders {
		if !isDisturbed(touched) {
			continue
		}
		if err := attributesOf(touched.subject).restore(ctx, r); err != nil {
			r.steps = append(r.steps, &step{entry: touched, err: err})
		}
	}
}

func attributesOf(one subject) subject {
	kept, isFile := one.(*file)
	if !isFile {
		return one
	}
	attributes := *kept
	attributes.Touched = false
	return &attributes
}
