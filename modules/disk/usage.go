package disk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

type dfFlags struct {
	Flags string `salt:"args" doc:"Letters of df's options, from ahHiklPv."`
}

func (f dfFlags) Validate() error {
	if strings.Trim(f.Flags, "ahHiklPv") != "" {
		return errors.New("args takes letters from ahHiklPv")
	}
	return nil
}

// df maps each mount point to its device and four figures, under the given names.
func df(ctx context.Context, view host.View, flags string, names ...string) (value.Value, error) {
	table, err := ask(ctx, view, "df", "-Pk"+flags)
	if err != nil && (table == "" || !tool.Exited(err, 1)) { // it also fails for one mount that it cannot read
		return nil, err
	}
	return parseDF(table, names), nil
}

// parseDF finds the columns by the slash that starts the mount point, as it and the device may hold spaces.
func parseDF(table string, names []string) *value.Dict {
	const figures = 4
	mounts := value.NewDict()
	_, table, _ = strings.Cut(table, "\n")
	for line := range strings.Lines(table) {
		words := strings.Fields(line)
		point := slices.IndexFunc(words[min(len(words), figures+1):], func(word string) bool { return word[0] == '/' })
		if point < 0 {
			continue
		}
		device := strings.Join(words[:point+1], " ")
		texts := append([]string{device}, words[point+1:point+1+figures]...)
		mounts.With(strings.Join(words[point+1+figures:], " "), zip(append([]string{"filesystem"}, names...), texts))
	}
	return mounts
}

type usageCall struct{ dfFlags }

func (c usageCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return df(ctx, h, c.Flags, "1K-blocks", "used", "available", "capacity")
}

type inodeUsageCall struct{ dfFlags }

func (c inodeUsageCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return df(ctx, h, "i"+c.Flags, "inodes", "used", "free", "use")
}

type percentCall struct {
	Point string `salt:"args" doc:"A mount point."`
}

func (c percentCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	usage, err := usageCall{}.Call(ctx, env, h)
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for point, figures := range usage.(*value.Dict).All() {
		all.With(value.Text(point), figures.(*value.Dict).Field("capacity"))
	}
	switch {
	case c.Point == "":
		return all, nil
	case all.Field(c.Point) == nil:
		return value.NewDict(), nil
	}
	return all.Field(c.Point), nil
}

type fsTypeCall struct{ on }

// It asks lsblk, which any user may, unless the device is an image or a simulation knows better.
func (c fsTypeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	path, err := h.Resolve(c.Device)
	if err != nil {
		return nil, err
	}
	info, _ := h.Stat(path) // lsblk says that it is missing
	if _, known := h.Recall(Devices().Thing(string(path))); known || info.Kind == host.File {
		device, err := Find(ctx, env.On(h), path)
		return value.Str(strings.Join(slices.DeleteFunc(slices.Clone(device.Holds), isTable), ",")), err
	}
	kind, err := ask(ctx, h, "lsblk", "--nodeps", "--noheadings", "--output=FSTYPE", string(path))
	if err != nil && !tool.Said(err, "not a block device") {
		return nil, err
	}
	return value.Str(strings.TrimSpace(kind)), nil
}

func isTable(signature string) bool {
	return slices.Contains([]string{"gpt", "PMBR", "dos", "sun", "mac", "bsd", "sgi", "atari"}, signature)
}

type blkidCall struct {
	Device host.Path `salt:"device" doc:"Only this device."`
	Token  string    `salt:"token" doc:"Only the devices with this tag, such as TYPE=ext4."`
}

func (c blkidCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	argv := []string{"blkid"}
	if c.Device != "" {
		argv = append(argv, string(c.Device))
	} else if c.Token != "" {
		argv = append(argv, "-t", c.Token)
	}
	const nothingFound = 2
	listing, err := ask(ctx, h, argv...)
	if err != nil && !tool.Exited(err, nothingFound) {
		return nil, err
	}
	return parseBlkid(listing), nil
}

// parseBlkid reads lines such as /dev/sda1: LABEL="a b" TYPE="xfs".
func parseBlkid(listing string) *value.Dict {
	devices := value.NewDict()
	for line := range strings.Lines(listing) {
		device, rest, _ := strings.Cut(line, ": ")
		pairs, _ := shellwords.Split(rest) // blkid escapes the quotes in a label
		tags := value.NewDict()
		for _, pair := range pairs {
			name, text, _ := strings.Cut(pair, "=")
			tags.With(name, value.Str(text))
		}
		devices.With(device, tags)
	}
	return devices
}
