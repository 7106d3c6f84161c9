package file

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Mknod struct {
	Name file.Name `salt:"name,required" doc:"The path. Missing parent directories are created."`
	file.Node
	file.Ownership
	Mode host.Mode `salt:"mode" default:"0600" doc:"The permissions."`
}

func (m *Mknod) Validate() error {
	if m.Major < 0 || m.Minor < 0 {
		return errors.New("major and minor must not be negative")
	}
	return nil
}

func (m *Mknod) Owns() []host.Thing { return ownsPath(m.Name) }

func (m *Mknod) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	view := env.View()
	at, existing, err := entryAt(view, m.Name)
	if err != nil {
		return states.Plan{}, err
	}
	attrs, ownerErr := m.Attrs(view)
	attrs.Mode = &m.Mode
	subject := fmt.Sprintf("%s %s", m.Type.Noun(), at)
	if existing.Kind == host.Absent {
		changes := value.NewDict().With("new", value.Str(subject+" created."))
		preview := states.Report{Comment: subject + " is set to be created", Changes: changes}
		if ownerErr != nil {
			return states.Blocked(preview, ownerErr)
		}
		return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := m.create(ctx, h, at, attrs); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: subject + " created", Changes: changes}, nil
		}}, nil
	}
	if err := errors.Join(ownerErr, m.checkExisting(ctx, view, existing)); err != nil {
		return states.Plan{}, err
	}
	drift, drifted := file.Drift(existing, attrs)
	if !drifted {
		return states.Unchanged("%s is in the correct state", subject), nil
	}
	var steps file.Steps
	steps.SetAttrs(at, drift)
	changes := m.Describe(drift, value.NewDict())
	return planSteps(
		states.Report{Comment: subject + " is set to be changed", Changes: changes},
		states.Report{Comment: subject + " updated", Changes: changes},
		steps), nil
}

func (m *Mknod) create(ctx context.Context, h host.Host, at host.Path, attrs host.Attrs) error {
	if err := file.MakeParents(h, at, host.Attrs{UID: attrs.UID, GID: attrs.GID}, nil); err != nil {
		return err
	}
	if err := m.Make(ctx, h, at); err != nil {
		return err
	}
	return h.SetAttrs(at, attrs)
}

// checkExisting refuses to replace anything, since something may be using it.
func (m *Mknod) checkExisting(ctx context.Context, view host.View, existing host.Info) error {
	node, err := file.NodeAt(ctx, view, m.Name)
	switch {
	case err != nil:
		return err
	case existing.Kind != host.Special || node.Type != m.Type:
		return fmt.Errorf("%s exists and is not a %s; remove it first", m.Name, strings.ToLower(m.Type.Noun()))
	case node.Type != file.Pipe && node != m.Node:
		return fmt.Errorf("%s exists and has a different major/minor %d/%d", m.Name, node.Major, node.Minor)
	}
	return nil
}
