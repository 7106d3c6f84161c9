package lvm

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// The columns of the display commands, under Salt's titles.
const (
	pvColumns = "Physical Volume Device:Volume Group Name:Physical Volume Size (kB):Internal Physical Volume Number:" +
		"Physical Volume Status:Physical Volume (not) Allocatable:Current Logical Volumes Here:Physical Extent Size (kB):" +
		"Total Physical Extents:Free Physical Extents:Allocated Physical Extents"
	vgColumns = "Volume Group Name:Volume Group Access:Volume Group Status:Internal Volume Group Number:" +
		"Maximum Logical Volumes:Current Logical Volumes:Open Logical Volumes:Maximum Logical Volume Size:" +
		"Maximum Physical Volumes:Current Physical Volumes:Actual Physical Volumes:Volume Group Size (kB):" +
		"Physical Extent Size (kB):Total Physical Extents:Allocated Physical Extents:Free Physical Extents:UUID"
	lvColumns = "Logical Volume Name:Volume Group Name:Logical Volume Access:Logical Volume Status:" +
		"Internal Logical Volume Number:Open Logical Volumes:Logical Volume Size:Current Logical Extents Associated:" +
		"Allocated Logical Extents:Allocation Policy:Read Ahead Sectors:Major Device Number:Minor Device Number"
)

// display answers with an empty mapping for what is not there.
func display(ctx context.Context, view host.View, verb, name, columns string) (*value.Dict, error) {
	question := command(verb, "--colon")
	if name != "" {
		question.Argv = append(question.Argv, "--", name)
	}
	const failed = 5
	listing, err := tool.Ask(ctx, view, question)
	if err != nil && !errors.Is(err, tool.ErrGuessed) && (name == "" || !tool.Exited(err, failed)) {
		return nil, err
	}
	titles := strings.Split(columns, ":")
	all := value.NewDict()
	for line := range strings.Lines(listing) {
		cells := strings.Split(strings.TrimSpace(line), ":")
		if len(cells) < len(titles) {
			continue
		}
		described := value.NewDict()
		for i, title := range titles {
			described.With(title, value.Str(cells[i]))
		}
		all.With(cells[0], described)
	}
	return all, nil
}

type pvDisplay struct {
	Name string     `salt:"pvname" doc:"The device."`
	Real bool       `salt:"real" doc:"Name each by where its links lead."`
	_    args.Inert `salt:"quiet"`
}

func (p pvDisplay) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := display(ctx, h, "pvdisplay", p.Name, pvColumns)
	if err != nil || !p.Real {
		return all, err
	}
	resolved := value.NewDict()
	for name, described := range all.All() {
		path, err := h.Resolve(host.Path("/").Join(value.Text(name)))
		if err != nil {
			return nil, err
		}
		resolved.With(string(path), described.(*value.Dict).With("Real Physical Volume Device", value.Str(path)))
	}
	return resolved, nil
}

type vgDisplay struct {
	Name string     `salt:"vgname" doc:"The volume group."`
	_    args.Inert `salt:"quiet"`
}

func (v vgDisplay) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return display(ctx, h, "vgdisplay", v.Name, vgColumns)
}

type lvDisplay struct {
	Name string     `salt:"lvname" doc:"The logical volume, as /dev/GROUP/NAME."`
	_    args.Inert `salt:"quiet"`
}

func (l lvDisplay) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return display(ctx, h, "lvdisplay", l.Name, lvColumns)
}

func versions(ctx context.Context, view host.View) (*value.Dict, error) {
	listing, err := tool.Ask(ctx, view, command("version"))
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	all := value.NewDict()
	for line := range strings.Lines(listing) {
		part, version, _ := strings.Cut(line, ":")
		all.With(strings.TrimSpace(part), value.Str(strings.TrimSpace(version)))
	}
	return all, nil
}

type fullVersionCall struct{}

func (fullVersionCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return versions(ctx, h)
}

type versionCall struct{}

func (versionCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := versions(ctx, h)
	if err != nil {
		return nil, err
	}
	return all.Field("LVM version"), nil
}
