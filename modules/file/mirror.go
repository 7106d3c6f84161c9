package file

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"gosalt/internal/host"
)

// Mirror copies a file or a tree. Links inside a tree are copied as links, and those in its destination
// are replaced, so that nothing outside either tree is read or written.
type Mirror struct {
	From, To host.Path
	// Owner holds the user and group of every copy.
	Owner host.Attrs
	// Mode replaces that of the top.
	Mode *host.Mode
	// Prune removes what the source lacks.
	Prune bool
	// KeepTimes dates each file that is written as its source.
	KeepTimes bool

	view  host.FileView
	steps Steps
}

// Plan returns what makes To equal to From: nothing, if it is already.
func (m Mirror) Plan(view host.FileView) (Steps, error) {
	source, err := view.Stat(m.From)
	if err != nil {
		return nil, err
	}
	existing, err := host.OrAbsent(view.Lstat(m.To))
	if err != nil {
		return nil, err
	}
	if err := CheckApart(view, m.From, m.To); err != nil {
		return nil, err
	}
	m.view = view
	source.Mode = *cmp.Or(m.Mode, &source.Mode)
	err = m.entry(m.From, m.To, source, existing)
	return m.steps, err
}

// PlanWhole is Plan for a tree that is not there yet. The copy gets its name last, so that one which was cut
// off is not taken for done. The next run goes on with it.
func (m Mirror) PlanWhole(view host.FileView) (Steps, error) {
	if err := CheckApart(view, m.From, m.To); err != nil {
		return nil, err
	}
	to := m.To
	sum := sha256.Sum256([]byte(to.Base()))
	m.To = to.Dir().Join(fmt.Sprintf(".gosalt-copy-%x", sum[:8]))
	m.Prune = true
	steps, err := m.Plan(view)
	if err != nil {
		return nil, err
	}
	steps.Add(func(h host.Host) error { return h.Rename(m.To, to) })
	return steps, nil
}

// CheckApart fails if either path holds the other, since replacing to would then destroy from.
func CheckApart(view host.FileView, from, to host.Path) error {
	source, err := view.Resolve(from)
	if err != nil {
		return err
	}
	parent, err := view.Resolve(to.Dir())
	if destination := parent.Join(to.Base()); err == nil && (from == to || source.Holds(destination) || destination.Holds(source)) {
		return fmt.Errorf("%s and %s are the same, or one lies inside the other", from, to)
	}
	return err
}

func (m *Mirror) entry(from, to host.Path, source, existing host.Info) error {
	if existing.Kind != host.Absent && (existing.Kind == host.Dir) != (source.Kind == host.Dir) {
		m.steps.Remove(to)
		existing = host.Info{}
	}
	attrs := host.Attrs{UID: m.Owner.UID, GID: m.Owner.GID, Mode: &source.Mode}
	_, drifted := Drift(existing, attrs)
	switch source.Kind {
	case host.Dir:
		return m.folder(from, to, existing, attrs)
	case host.Symlink:
		attrs.Mode = nil
		if drifted || existing.Target != source.Target {
			m.steps.Add(func(h host.Host) error { return h.PutSymlink(to, source.Target, attrs) })
		}
		return nil
	case host.File:
		content, err := m.view.Content(from)
		same := false
		if err == nil && existing.Kind == host.File && !drifted {
			same, err = Holds(m.view, to, content)
		}
		if m.KeepTimes {
			attrs.ModTime = source.ModTime
		}
		attrs.CopyOf = from
		if !same {
			m.steps.Add(func(h host.Host) error { return h.PutFile(to, content, attrs) })
		}
		return err
	}
	return fmt.Errorf("cannot copy %s: it is a device, pipe or socket", from)
}

func (m *Mirror) folder(from, to host.Path, existing host.Info, attrs host.Attrs) error {
	var present []host.Info
	members, err := m.view.ReadDir(from)
	if err == nil && existing.Kind == host.Dir {
		present, err = m.view.ReadDir(to)
	}
	if err != nil {
		return err
	}
	if existing.Kind == host.Absent {
		// The folder gets its mode and owner once it is full, since that mode may forbid writing.
		m.steps.Add(func(h host.Host) error { return h.PutDir(to, host.Attrs{Mode: new(host.Mode(0o700))}) })
	}
	extra := make(map[string]host.Info, len(present))
	for _, info := range present {
		extra[info.Name] = info
	}
	for _, info := range members {
		if err := m.entry(from.Join(info.Name), to.Join(info.Name), info, extra[info.Name]); err != nil {
			return err
		}
		delete(extra, info.Name)
	}
	for _, info := range present {
		if m.Prune && extra[info.Name].Kind != host.Absent {
			m.steps.Remove(to.Join(info.Name))
		}
	}
	if _, drifted := Drift(existing, attrs); drifted || existing.Kind == host.Absent {
		attrs.Only = existing.ID
		m.steps.SetAttrs(to, attrs)
	}
	return nil
}

// Holds reports whether the file at path has exactly this content.
func Holds(view host.FileView, path host.Path, content host.Content) (bool, error) {
	existing, err := view.Content(path)
	if err != nil {
		return false, err
	}
	return host.SameContent(existing, content)
}
