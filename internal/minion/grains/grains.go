// Package grains works out the facts of a node, each group when a template first asks for it.
package grains

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// Custom supplies the grains of formulas' own code.
type Custom interface {
	// Affects reports whether Grains is needed to know a grain, which the machine has or lacks.
	Affects(name string, detected bool) bool
	// Grains is called at most once. It may read the lazy grains, and then sees none of its own.
	Grains() *value.Dict
}

// New returns the lazy grains of a machine. Static grains take precedence over custom ones, and those
// over the detected ones. custom may be nil.
func New(ctx context.Context, settings *config.Config, view host.View, static *value.Dict, custom Custom) *value.Dict {
	f := &filler{machine: machine{ctx: ctx, id: settings.ID, settings: settings, view: view}, static: static, custom: custom, unclaimed: value.NewDict(), pending: groups()}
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

type filler struct {
	machine
	grains, static *value.Dict
	custom         Custom
	pending        []group
	// unclaimed holds what a group found and nobody has asked for, which custom grains may yet replace.
	unclaimed *value.Dict
	listed    bool
}

func (f *filler) Fill(name string) []value.Entry {
	if i := slices.IndexFunc(f.pending, func(g group) bool { return g.has(name) }); i >= 0 {
		wanted := f.pending[i]
		f.pending, f.mayAskDNS = slices.Delete(f.pending, i, i+1), true
		wanted.find(&f.machine, f.unclaimed)
	}
	if f.custom != nil && f.custom.Affects(name, f.unclaimed.Field(name) != nil) {
		f.addCustom()
	}
	if found := f.unclaimed.Delete(value.Str(name)); found != nil {
		return []value.Entry{{Key: value.Str(name), Value: found}}
	}
	return nil
}

// FillAll leaves the grains sorted by name, whatever was read before.
func (f *filler) FillAll() []value.Entry {
	if f.listed {
		return nil
	}
	f.addCustom()
	f.listed, f.mayAskDNS = true, false
	all := f.unclaimed
	held := slices.DeleteFunc(f.pending, func(g group) bool {
		before := all.Len()
		g.find(&f.machine, all)
		return all.Len() > before
	})
	f.pending, f.unclaimed = nil, value.NewDict() // or Delete would compute them
	for _, entry := range slices.Backward(f.grains.Entries()) {
		all.Put(entry)
		f.grains.Delete(entry.Key)
	}
	f.pending = held
	return slices.SortedFunc(slices.Values(all.Entries()), func(a, b value.Entry) int {
		return strings.Compare(value.Text(a.Key), value.Text(b.Key))
	})
}

func (f *filler) addCustom() {
	custom := f.custom
	if custom == nil {
		return
	}
	f.custom = nil
	for _, entry := range custom.Grains().Entries() {
		if entry.Key != value.Str("id") && f.static.Get(entry.Key) == nil {
			f.grains.Put(entry)
		}
	}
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
