// Package grains works out the facts of a node, each group when a template first asks for it.
package grains

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/config"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Custom returns the grains of a project's own code, or nil. It is called at most once, when the first
// grain that is not static is needed. It may read the lazy grains, and then sees none of its own.
type Custom func() *value.Dict

// New returns the lazy grains of a machine. Static grains take precedence over custom ones, and those
// over the detected ones. custom may be nil.
func New(ctx context.Context, settings *config.Config, view host.View, static *value.Dict, custom Custom) *value.Dict {
	f := &filler{machine: machine{ctx: ctx, id: settings.ID, settings: settings, view: view}, static: static, custom: custom, pending: groups()}
	f.grains = value.NewLazyDict(f)
	f.grains.With("id", value.Str(settings.ID))
	for _, entry := range value.DeepCopy(static).Entries() {
		f.grains.Put(entry)
	}
	return f.grains
}

// group is grains that are found together.
type group struct {
	// names are separated by spaces. One that ends in * is a prefix.
	names string
	// find adds the grains that the machine has. It adds none if it would need DNS and may not ask.
	find func(*machine, *value.Dict)
}

func (g group) has(name string) bool {
	for own := range strings.FieldsSeq(g.names) {
		if prefix, open := strings.CutSuffix(own, "*"); own == name || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// filler implements value.Filler.
type filler struct {
	machine
	grains, static *value.Dict
	custom         Custom
	pending        []group
	listed         bool
}

// Fill implements value.Filler.
func (f *filler) Fill(name string) []value.Entry {
	if f.addCustom() && f.grains.Field(name) != nil {
		return nil
	}
	i := slices.IndexFunc(f.pending, func(g group) bool { return g.has(name) })
	if i < 0 {
		return nil
	}
	wanted, found := f.pending[i], value.NewDict()
	f.pending = slices.Delete(f.pending, i, i+1)
	f.mayAskDNS = true
	wanted.find(&f.machine, found)
	return found.Entries()
}

// FillAll implements value.Filler. It leaves the grains sorted by name, whatever was read before.
func (f *filler) FillAll() []value.Entry {
	f.addCustom()
	if f.listed {
		return nil
	}
	f.listed, f.mayAskDNS = true, false
	all := value.NewDict()
	f.pending = slices.DeleteFunc(f.pending, func(g group) bool {
		before := all.Len()
		g.find(&f.machine, all)
		return all.Len() > before
	})
	held := f.pending
	f.pending = nil // or Delete would compute them
	for _, entry := range slices.Backward(f.grains.Entries()) {
		all.Put(entry)
		f.grains.Delete(entry.Key)
	}
	f.pending = held
	return slices.SortedFunc(slices.Values(all.Entries()), func(a, b value.Entry) int {
		return strings.Compare(value.Text(a.Key), value.Text(b.Key))
	})
}

// addCustom reports whether this was the call that added the custom grains.
func (f *filler) addCustom() bool {
	custom := f.custom
	if custom == nil {
		return false
	}
	f.custom = nil
	for _, entry := range custom().Entries() {
		if f.static.Get(entry.Key) == nil {
			f.grains.Put(entry)
		}
	}
	return true
}

// machine is what groups read. A file that cannot be read counts as empty: its grains are then missing.
type machine struct {
	ctx       context.Context
	id        string
	settings  *config.Config
	view      host.View
	mayAskDNS bool
}

func (m *machine) read(path host.Path) string {
	data, _ := host.ReadFile(m.view, path)
	return strings.TrimSpace(string(data))
}

func (m *machine) exists(path host.Path) bool {
	_, err := m.view.Stat(path)
	return err == nil
}
