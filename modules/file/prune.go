package file

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Pruning holds the arguments that choose empty folders for removal.
type Pruning struct {
	Recurse   bool `salt:"recurse" doc:"Also remove the empty directories below it."`
	OlderThan int  `salt:"older_than" doc:"Remove only directories that have not changed for this many days."`
}

// Pruned is what a Pruning finds. Each list has members before their folder.
type Pruned struct {
	// Empty are the folders to remove, and Occupied those that are due but hold something.
	Empty, Occupied []host.Path
}

// Find sorts dir and, under Recurse, the folders below it.
func (p Pruning) Find(view host.FileView, dir host.Path, info host.Info) (Pruned, error) {
	var found Pruned
	_, err := p.visit(view, dir, info, &found)
	return found, err
}

func (p Pruning) visit(view host.FileView, dir host.Path, info host.Info, found *Pruned) (goes bool, err error) {
	members, err := view.ReadDir(dir)
	if err != nil {
		return false, err
	}
	left := len(members)
	for _, member := range members {
		if !p.Recurse || member.Kind != host.Dir {
			continue
		}
		gone, err := p.visit(view, dir.Join(member.Name), member, found)
		if err != nil {
			return false, err
		}
		if gone {
			left--
		}
	}
	switch {
	case p.OlderThan > 0 && info.ModTime.AddDate(0, 0, p.OlderThan).After(time.Now()):
		return false, nil
	case left > 0:
		found.Occupied = append(found.Occupied, dir)
		return false, nil
	}
	found.Empty = append(found.Empty, dir)
	return true, nil
}

// ErrOccupied is why a folder is not pruned.
var ErrOccupied = errors.New("the directory is not empty")

// Remove looks into each folder once more, since a host removes whatever has appeared there too.
func (p Pruned) Remove(h host.Host) error {
	for _, dir := range p.Empty {
		members, err := h.ReadDir(dir)
		if err != nil {
			return err
		}
		if len(members) > 0 {
			return fmt.Errorf("%s: %w", dir, ErrOccupied)
		}
		if err := h.Remove(dir); err != nil {
			return err
		}
	}
	return nil
}

type rmdirCall struct {
	Subject
	Pruning
	Verbose bool `salt:"verbose" doc:"Return what was deleted and what could not be."`
}

func (c *rmdirCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	dir, err := c.Path.On(h)
	if err != nil {
		return nil, err
	}
	info, err := h.Lstat(dir)
	if err != nil {
		return nil, err
	}
	var found Pruned
	if info.Kind == host.Dir {
		found, err = c.Find(h, dir, info)
	}
	if err != nil {
		return nil, err
	}
	if err := found.Remove(h); err != nil {
		return nil, err
	}
	result := value.Bool(info.Kind == host.Dir && len(found.Occupied) == 0 && (c.Recurse || len(found.Empty) > 0))
	if !c.Verbose {
		return result, nil
	}
	failures := value.NewList()
	for _, occupied := range found.Occupied {
		failures.Append(value.NewList(value.Str(occupied), value.Str(ErrOccupied.Error())))
	}
	return value.NewDict().With("deleted", value.Strings(found.Empty)).With("errors", failures).With("result", result), nil
}
