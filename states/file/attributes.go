package file

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/file"
	"gosalt/modules/selinux"
	"gosalt/states"
)

// Attributes are what a file has beyond its owner and mode.
type Attributes struct {
	Flags *file.Flags `salt:"attrs" doc:"All the letters of chattr that the file is to have, such as i. An immutable file is released for a change."`
	Label wantedLabel `salt:"selinux" doc:"Its SELinux label, as a mapping of seuser, serole, setype and serange. A change also adds a rule for the path, where semanage is installed."`
}

type wantedLabel struct{ selinux.Label }

func (w *wantedLabel) DecodeArg(given value.Value) error {
	var parts struct {
		User  selinux.Name `salt:"seuser"`
		Role  selinux.Name `salt:"serole"`
		Type  selinux.Name `salt:"setype"`
		Range string       `salt:"serange"`
	}
	var mapping *value.Dict
	if err := args.Decode(&mapping, given); err != nil {
		return err
	}
	err := args.Bind(&parts, value.Args{Keywords: mapping})
	w.Label = selinux.Label{
		User: string(parts.User), Role: string(parts.Role), Type: string(parts.Type), Level: parts.Range,
	}
	return err
}

// extend plans a file's content, owner and mode, and then the attributes.
func (a Attributes) extend(ctx context.Context, env *states.Env, place *placement) (states.Plan, error) {
	inner, err := place.plan(ctx, env)
	if err != nil || a == (Attributes{}) {
		return inner, err
	}
	changes, err := a.drift(env.View(), place)
	if err != nil {
		return states.Plan{}, err
	}
	if inner.Apply == nil && changes.Len() == 0 {
		return inner, nil
	}
	plan := inner
	if inner.Apply == nil {
		plan.Preview = place.pending(nil)
	}
	plan.Preview = withChanges(plan.Preview, changes)
	plan.Apply = func(ctx context.Context, h host.Host) (report states.Report, err error) {
		report.Comment = fmt.Sprintf("File %s updated", place.name)
		if err := a.release(h, place); err != nil {
			return states.Report{}, err
		}
		if inner.Apply != nil {
			report, err = inner.Apply(ctx, h)
		}
		if err == nil && a.Label != (wantedLabel{}) {
			_, persist := host.Which(h, "semanage")
			err = selinux.Relabel(ctx, env.Env, h, place.path, a.Label.Label, persist)
		}
		if a.Flags != nil && (err == nil || place.existing.Kind == host.File) { // a failure leaves no file unprotected
			err = errors.Join(err, file.ChangeFlags(h, place.path, a.Flags.Over))
		}
		if err != nil {
			return report, err
		}
		return withChanges(report, changes), nil
	}
	return plan, nil
}

func (a Attributes) release(h host.Host, place *placement) error {
	if a.Flags == nil || place.existing.Kind != host.File {
		return nil
	}
	return file.ChangeFlags(h, place.path, func(old file.Flags) file.Flags { return old &^ file.Protecting })
}

func (a Attributes) drift(view host.View, place *placement) (changes *value.Dict, err error) {
	var flags file.Flags
	var label selinux.Label
	if place.existing.Kind == host.File {
		if flags, err = file.FlagsOf(view, place.path); err != nil {
			return nil, err
		}
		if label, err = selinux.LabelOf(view, place.path); err != nil {
			return nil, err
		}
	}
	changes = value.NewDict()
	if a.Flags != nil && a.Flags.Over(flags) != flags {
		changes.With("attrs", modules.OldAndNew(value.Str(flags.String()), value.Str(a.Flags.String())))
	}
	if wanted := a.Label.Over(label); wanted != label {
		changes.With("selinux", value.NewDict().With("Old", value.Str(label.String())).
			With("New", value.Str(wanted.String())))
	}
	return changes, nil
}

func withChanges(report states.Report, more *value.Dict) states.Report {
	report.Changes = report.Changes.Copy()
	value.Update(report.Changes, more, false)
	report.Cosmetic = report.Cosmetic && more.Len() == 0
	return report
}
