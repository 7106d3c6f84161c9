// Package pkgrepo holds the states of package repositories, on apt, dnf and zypper.
package pkgrepo

import (
	"context"
	"fmt"
	"path"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/modules/pkg/repo"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Managed]("pkgrepo.managed", "Keeps a package repository configured, with its key."),
		states.Define[Absent]("pkgrepo.absent", "Removes a package repository."),
	}
}

type Managed struct{ repo.Repository }

func (m Managed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	m.Swept = m.File != "" && slices.ContainsFunc(env.Dependants(), m.isSweptBy)
	edits, err := m.Edits(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	importing := host.Thing{Kind: "repository key", Name: m.Name}
	if !edits.Any() && (!edits.ImportsKeys() || !env.Journal.Unfinished(env.View(), importing)) {
		unchanged := states.Unchanged("Package repo '%s' already configured", m.Name)
		unchanged.Preview.Warnings = edits.Warnings
		return unchanged, nil
	}
	changes := value.NewDict().With("repo", value.Str(m.Name))
	if edits.Old != "" && edits.Old != edits.New {
		changes.With("definition", pkg.Change(edits.Old, edits.New))
	}
	if len(edits.Dropped) > 0 {
		changes.With("removed", value.Strings(edits.Dropped))
	}
	if len(edits.Keys) > 0 {
		changes.With("keys", value.Strings(edits.Keys))
	}
	if len(edits.Emptied) > 0 {
		changes.With("consolidated", value.Strings(edits.Emptied))
	}
	preview := fmt.Sprintf("Package repo '%s' would be configured.", m.Name)
	planned := plan(edits, changes, preview, fmt.Sprintf("Configured package repo '%s'", m.Name))
	if edits.ImportsKeys() {
		return remembered(planned, env.Journal, importing), nil
	}
	return planned, nil
}

// remembered makes the next run repeat a plan that did not come to its end.
func remembered(planned states.Plan, book *journal.Journal, work host.Thing) states.Plan {
	apply := planned.Apply
	planned.Apply = func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := book.Begin(h, work); err != nil {
			return states.Report{}, err
		}
		report, err := apply(ctx, h)
		if err != nil {
			return report, err
		}
		return report, book.Finish(h, work)
	}
	return planned
}

// isSweptBy reports whether a state cleans the folder of File.
func (m Managed) isSweptBy(other *states.Declaration) bool {
	return path.Clean(other.Name) == string(m.File.Dir()) && value.Truth(value.OrNone(other.Arguments.Field("clean")))
}

func (m Managed) Owns() []host.Thing {
	var owned []host.Thing
	for _, file := range m.Files() {
		owned = append(owned, host.Thing{Kind: host.FileThing, Name: string(file)})
	}
	return owned
}

// Sharing is WithAnyone, as the state keeps only its own lines and keys.
func (Managed) Sharing() states.Sharing { return states.WithAnyone }

type Absent struct{ repo.Removal }

// Removes holds for any list of repositories: the state looks through them all, and keeps one that has other entries.
func (Absent) Removes(thing host.Thing) bool {
	return thing.Kind == host.FileThing && repo.IsList(host.Path(thing.Name))
}

func (a Absent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edits, err := a.Edits(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if !edits.Any() {
		return states.Plan{Preview: states.Report{Comment: fmt.Sprintf("Package repo %s is absent", a.Name), Warnings: edits.Warnings}}, nil
	}
	changes := value.NewDict().With("repo", value.Str(a.Name))
	if len(edits.Keys) > 0 {
		changes.With("keyid", value.Strings(edits.DroppedKeys))
	}
	return plan(edits, changes, fmt.Sprintf("Package repo '%s' will be removed.", a.Name), "Removed repo "+a.Name), nil
}

func plan(edits *repo.Edits, changes *value.Dict, preview, done string) states.Plan {
	return states.Plan{
		Preview: states.Report{Comment: preview, Changes: changes, Warnings: edits.Warnings},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := edits.Write(h); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: done, Changes: changes, Warnings: edits.Warnings}, edits.Refresh(ctx, h)
		},
	}
}
