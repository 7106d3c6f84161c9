package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// Device is a block device or an image file.
type Device struct {
	// Holds names the signatures on it: of file systems, partition tables, RAID and LVM.
	Holds []string `json:"holds,omitempty"`
}

// Devices go by their paths without links. On a simulated node, each is there and blank.
func Devices() record.Kind[Device] { return record.Kind[Device]{Name: "block device", Get: probe} }

// probe asks wipefs, since blkid answers alike for a blank device and for one that it cannot read.
func probe(ctx context.Context, env *minion.Env, name string) (*Device, error) {
	view := env.View()
	if view.RunMode().IsOffline() {
		return &Device{}, nil
	}
	if _, err := view.Stat(host.Path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	listing, err := tool.Ask(ctx, view, command("wipefs", "--no-act", "--parsable", name))
	if !view.RunMode().IsReal() && tool.Said(err, "No such file") { // only the preview has made it
		return &Device{}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Device{Holds: parseSignatures(listing)}, nil
}

// parseSignatures reads lines of offset,uuid,label,type.
func parseSignatures(listing string) (types []string) {
	for line := range strings.Lines(listing) {
		kind := strings.TrimSpace(line[strings.LastIndexByte(line, ',')+1:])
		if line[0] != '#' && kind != "" && !slices.Contains(types, kind) {
			types = append(types, kind)
		}
	}
	return types
}

// Found is a device that exists.
type Found struct {
	// Name is as it was given, and Path is where its links lead.
	Name, Path host.Path
	Device
}

// Find looks at a device that must be there.
func Find(ctx context.Context, env *minion.Env, name host.Path) (Found, error) {
	path, err := env.View().Resolve(name)
	if err != nil {
		return Found{}, err
	}
	device, err := Devices().Find(ctx, env, string(path))
	if err != nil {
		return Found{}, err
	}
	if device == nil {
		return Found{}, host.Missing("the device %s does not exist", name)
	}
	return Found{Name: name, Path: path, Device: *device}, nil
}

// CheckBlank refuses to overwrite what is on a device, unless force is given.
func (f Found) CheckBlank(force bool) error {
	if force || len(f.Holds) == 0 {
		return nil
	}
	return fmt.Errorf("%s holds data (%s), which this would destroy; force: true allows that", f.Name, f.Contents())
}

// Contents is Holds as text.
func (f Found) Contents() string { return strings.Join(f.Holds, ", ") }

// Loss is the end of a preview's sentence about overwriting the device.
func (f Found) Loss() string {
	if len(f.Holds) == 0 {
		return ""
	}
	return ", which destroys what it holds (" + f.Contents() + ")"
}

// Becomes runs a command to its end, after which the device holds these signatures. It returns the output.
func (f Found) Becomes(
	ctx context.Context, h host.Host, change host.Command, holds ...string,
) (output string, err error) {
	change.Uninterruptible = true
	wanted := map[string]*Device{string(f.Path): {Holds: holds}}
	err = Devices().Become(ctx, h, wanted, func(ctx context.Context, h host.Host) (err error) {
		output, err = tool.Run(ctx, h, change)
		return err
	})
	return output, err
}

// command makes a program answer in the words and numbers that are parsed here.
func command(argv ...string) host.Command { return host.Command{Argv: argv, Env: []string{"LC_ALL=C"}} }

// ask is for the execution functions, to which a simulated node without an answer gives an empty one.
func ask(ctx context.Context, view host.View, argv ...string) (string, error) {
	answer, err := tool.Ask(ctx, view, command(argv...))
	if errors.Is(err, tool.ErrGuessed) {
		return "", nil
	}
	return answer, err
}
