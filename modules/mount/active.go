package mount

import (
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

// Mount is a line of mountinfo, as proc(5) describes it.
type Mount struct {
	ID, Parent, Number, Root string
	Point                    host.Path
	Type, Device             string
	// Options are the mount's own, and SuperOptions those of its file system.
	Options, SuperOptions Options
}

func parseMount(line string) Mount {
	before, after, _ := strings.Cut(line, " - ")
	own, super := strings.Split(before, " "), strings.Split(after, " ")
	if len(own) < 6 || len(super) < 3 {
		return Mount{}
	}
	return Mount{
		ID: own[0], Parent: own[1], Number: own[2], Root: unescape(own[3]), Point: host.Path(unescape(own[4])),
		Type: super[0], Device: unescape(super[1]), Options: splitOptions(own[5]), SuperOptions: splitOptions(unescape(super[2])),
	}
}

// Mounts is what is mounted now.
type Mounts struct{ *sysconf.Table[Mount] }

// ReadMounts asks the kernel.
func ReadMounts(env *minion.Env) (Mounts, error) {
	table, err := sysconf.Read(env, "/proc/self/mountinfo", parseMount)
	return Mounts{table}, err
}

func (m Mounts) top(point host.Path) int {
	for i, line := range slices.Backward(m.Lines) {
		if line.Entry.Point == point {
			return i
		}
	}
	return -1
}

// At returns the mount that shows at a path without links, or nil.
func (m Mounts) At(point host.Path) *Mount {
	if i := m.top(point); i >= 0 {
		return &m.Lines[i].Entry
	}
	return nil
}

// Holding returns the mount that a path without links lies on, or nil.
func (m Mounts) Holding(path host.Path) *Mount {
	if found := m.At(path); found != nil || path == "/" {
		return found
	}
	return m.Holding(path.Dir())
}
