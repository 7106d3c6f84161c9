package pip

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
)

// Attempt is an installation that a kill may cut short. pip writes a package's metadata before its programs,
// and from then on takes the package for installed.
type Attempt struct {
	Installation
	Env     *minion.Env
	Journal *journal.Journal
}

// Survey lists the packages, less those that a killed pip has written in part.
func (a Attempt) Survey(ctx context.Context, view host.View) (Installed, error) {
	installed, err := a.Installed(ctx, a.Env, view)
	if err != nil {
		return nil, err
	}
	partial, err := a.partial(view, installed)
	if len(partial) == 0 {
		return installed, err
	}
	whole := installed.visible()
	maps.DeleteFunc(whole, func(name string, _ Package) bool { return partial[name] != "" })
	return Installed{whole}, nil
}

// Install is Change.
func (a Attempt) Install(ctx context.Context, h host.Host, before Installed) ([]Package, error) {
	place, err := a.Place(h)
	if err != nil {
		return nil, err
	}
	var written []Package
	err = a.Guard(ctx, h, place, func() (err error) {
		written, err = a.Change(ctx, a.Env.On(h), h, before)
		return err
	})
	return written, err
}

func underWay(place string) host.Thing { return host.Thing{Kind: "pip command", Name: place} }

// Guard removes the metadata of packages that are written in part, and then runs work, which may start pip.
func (a Attempt) Guard(ctx context.Context, h host.Host, place string, work func() error) error {
	if err := a.forgetPartial(ctx, h, place); err != nil {
		return err
	}
	// A file's clock may lag a little.
	since, err := json.Marshal(time.Now().Add(-time.Second))
	if err != nil {
		return err
	}
	if err := a.Journal.BeginWith(h, underWay(place), since); err != nil {
		return err
	}
	err = work()
	if failure, _ := errors.AsType[tool.Failure](err); ctx.Err() != nil || failure.Status < 0 {
		return err
	}
	return errors.Join(err, a.Journal.Finish(h, underWay(place)))
}

func (a Attempt) forgetPartial(ctx context.Context, h host.Host, place string) error {
	if !a.Journal.Unfinished(h, underWay(place)) {
		return nil
	}
	installed, _ := a.Installed(ctx, a.Env, h) // an environment without its Python has no packages yet
	for _, folder := range writtenInPart(h, installed, a.Journal.Note(h, underWay(place))) {
		if err := h.Remove(folder); err != nil {
			return err
		}
	}
	return nil
}

func (a Attempt) partial(view host.View, installed Installed) (map[string]host.Path, error) {
	place, err := a.Place(view)
	return writtenInPart(view, installed, a.Journal.Note(view, underWay(place))), err
}

// writtenInPart maps normal names to folders of metadata. pip adds the file INSTALLER after a package's own;
// the system's packages may never have one.
func writtenInPart(view host.FileView, installed Installed, note json.RawMessage) map[string]host.Path {
	var since time.Time
	if json.Unmarshal(note, &since) != nil {
		return nil
	}
	partial := map[string]host.Path{}
	for name, found := range installed.visible() {
		folder := found.metadata.Dir()
		isSystems := host.Path("/usr/lib").Holds(folder) || host.Path("/usr/lib64").Holds(folder)
		if found.metadata.Base() != "METADATA" || found.written.Before(since) || isSystems {
			continue
		}
		if _, err := view.Lstat(folder.Join("INSTALLER")); err != nil {
			partial[name] = folder
		}
	}
	return partial
}
