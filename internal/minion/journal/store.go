// Package journal is what a node remembers between runs. docs/journal.md describes the format.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"syscall"

	"gosalt/internal/host"
)

// ErrDamaged is the fault of a file that cannot be decoded.
var ErrDamaged = errors.New("is damaged")

// IsFull reports whether a write failed for want of room.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// unlessFull is for a note that only matters after a crash. A full disk must not block the run that may free it.
func unlessFull(err error) error {
	if IsFull(err) {
		return nil
	}
	return err
}

// version is the format that this release writes.
const version = 1

// Journal reads and writes through a host, so that a preview changes only its overlay.
type Journal struct {
	dir host.Path
	// surplus holds the debts past maxOwed, which the next write drops.
	surplus []Reaction
	// archivesPruned is set once this run has dropped the oldest extractions.
	archivesPruned atomic.Bool
}

// Open returns the journal in dir. Nothing is read until it is needed.
func Open(dir host.Path) *Journal {
	return &Journal{dir: dir}
}

// document is one file of the journal.
type document[T any] struct {
	path host.Path
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

func (d document[T]) load(view host.FileView) (T, error) {
	var stored envelope[T]
	data, err := host.ReadFile(view, d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Data, nil
	}
	if err != nil {
		return stored.Data, fmt.Errorf("cannot read the journal: %w", err)
	}
	err = json.Unmarshal(data, &stored)
	if stored.Version > version {
		return stored.Data, fmt.Errorf("the journal %s has format %d, from a newer gosalt; upgrade gosalt", d.path, stored.Version)
	}
	if err == nil && stored.Version < 1 {
		err = errors.New("it names no format version")
	}
	if err != nil {
		return stored.Data, fmt.Errorf("the journal %s %w (%w)", d.path, ErrDamaged, err)
	}
	return stored.Data, nil
}

func (d document[T]) save(h host.Host, content T) error {
	data, err := json.MarshalIndent(envelope[T]{Version: version, Data: content}, "", " ")
	if err == nil {
		err = MakeDir(h, d.path.Dir())
	}
	if err == nil {
		err = h.PutFile(d.path, host.Bytes(append(data, '\n')), host.Attrs{Mode: new(host.Mode(0o600))})
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// MakeDir creates the journal's private folder.
func MakeDir(h host.Host, dir host.Path) error {
	if err := host.MakeDirs(h, dir.Dir(), host.Attrs{Mode: new(host.Mode(0o755))}); err != nil {
		return err
	}
	return host.MakeDirs(h, dir, host.Attrs{Mode: new(host.Mode(0o700))})
}
