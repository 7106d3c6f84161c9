package lvm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/disk"
	"gosalt/modules/kit/record"
)

// Change is one command of LVM's, with what it makes of the records. A nil *Change is nothing to do.
type Change struct {
	// Loses describes the data that it destroys.
	Loses    []string
	Warnings []string

	arguments []string
	pvs       map[string]*PV
	vgs       map[string]*VG
	lvs       map[string]*LV
	devices   map[string]*disk.Device
}

// Changer holds the arguments of a change.
type Changer interface {
	// Prepare changes nothing, and returns whatever LVM would refuse.
	Prepare(context.Context, *minion.Env) (*Change, error)
}

func newChange(arguments ...string) *Change {
	return &Change{
		arguments: arguments,
		pvs:       map[string]*PV{}, vgs: map[string]*VG{}, lvs: map[string]*LV{}, devices: map[string]*disk.Device{},
	}
}

func (c *Change) add(wanted bool, arguments ...string) {
	if wanted {
		c.arguments = append(c.arguments, arguments...)
	}
}

// pass hands on the arguments that are among options, which take a value, and switches, which do not.
func (c *Change) pass(extra *value.Dict, options, switches string) {
	for key, given := range extra.All() {
		name := value.Text(key)
		text := value.Text(given)
		if truth, ok := given.(value.Bool); ok {
			text = map[value.Bool]string{true: "y", false: "n"}[truth]
		}
		switch {
		case strings.HasPrefix(name, "__"), value.IsNone(given), text == "":
		case slices.Contains(strings.Fields(options), name):
			c.add(true, "--"+name+"="+text)
		case slices.Contains(strings.Fields(switches), name):
			c.add(value.Truth(given), "--"+name)
		default:
			c.Warnings = append(c.Warnings, "the argument "+name+" is not passed on to "+c.arguments[0])
		}
	}
}

// Make runs the command, and returns its output. Without --yes, LVM takes no for the answer to each question.
// To a simulation the command stays an unforeseen effect, as it makes device files.
func (c *Change) Make(ctx context.Context, h host.Host) (string, error) {
	lvm := command(c.arguments...)
	lvm.Uninterruptible = true
	output, err := tool.Run(ctx, h, lvm)
	if !errors.Is(err, host.ErrDeferred) {
		return strings.TrimSpace(output), err
	}
	return "", errors.Join(
		foresee(ctx, h, PVs(), c.pvs), foresee(ctx, h, VGs(), c.vgs), foresee(ctx, h, LVs(), c.lvs),
		foresee(ctx, h, disk.Devices(), c.devices),
	)
}

func foresee[T any](ctx context.Context, h host.Host, kind record.Kind[T], records map[string]*T) error {
	return kind.Become(ctx, h, records, func(context.Context, host.Host) error { return host.ErrDeferred })
}
