package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Tuning is what blockdev can change of a device, until the next boot.
type Tuning struct {
	ReadAhead int  `json:"read-ahead"`
	ReadOnly  bool `json:"read-only"`
}

// Tunings go by the devices' paths without links.
func Tunings() record.Kind[Tuning] {
	return record.Kind[Tuning]{Name: "block device tuning", Get: readTuning}
}

func readTuning(ctx context.Context, env *minion.Env, path string) (*Tuning, error) {
	view := env.View()
	_, foreseen := view.Recall(Devices().Thing(path))
	_, err := view.Stat(host.Path(path))
	if view.RunMode().IsOffline() || err != nil && foreseen {
		return &Tuning{ReadAhead: 256}, nil // the kernel's default
	}
	if err != nil {
		return nil, err
	}
	answer, err := tool.Ask(ctx, view, command("blockdev", "--getra", "--getro", path))
	if tool.Said(err, "Inappropriate ioctl") {
		return nil, fmt.Errorf("%s is not a block device", path)
	}
	if err != nil {
		return nil, err
	}
	var tuning Tuning
	if _, err := fmt.Sscan(answer, &tuning.ReadAhead, &tuning.ReadOnly); err != nil {
		return nil, fmt.Errorf("cannot read what blockdev says of %s: %w", path, err)
	}
	return &tuning, nil
}

// Tune holds the settings to change.
type Tune struct {
	ReadAhead *int  `salt:"read-ahead|filesystem-read-ahead" doc:"How many sectors of 512 bytes to read ahead. To Linux, both names are one setting."`
	ReadOnly  *bool `salt:"read-only" doc:"Whether the device refuses writes."`
	ReadWrite *bool `salt:"read-write" doc:"The opposite of read-only."`
}

func (t Tune) Validate() error {
	switch {
	case t.ReadOnly != nil && t.ReadWrite != nil && *t.ReadOnly == *t.ReadWrite:
		return errors.New("read-only and read-write contradict each other")
	case t.ReadAhead != nil && *t.ReadAhead < 0:
		return errors.New("read-ahead cannot be negative")
	}
	return nil
}

// Of returns old with the changes.
func (t Tune) Of(old Tuning) Tuning {
	if t.ReadAhead != nil {
		const page = 8 // the kernel keeps whole pages
		old.ReadAhead = *t.ReadAhead / page * page
	}
	if t.ReadOnly != nil {
		old.ReadOnly = *t.ReadOnly
	}
	if t.ReadWrite != nil {
		old.ReadOnly = !*t.ReadWrite
	}
	return old
}

// Put gives a device the tuning.
func (t Tuning) Put(ctx context.Context, h host.Host, path host.Path) error {
	access := map[bool]string{true: "--setro", false: "--setrw"}[t.ReadOnly]
	return Tunings().Become(ctx, h, map[string]*Tuning{string(path): &t}, func(ctx context.Context, h host.Host) error {
		_, err := run(ctx, h, "blockdev", "--setra", strconv.Itoa(t.ReadAhead), access, string(path))
		return err
	})
}

type tuneCall struct {
	on
	Tune
}

func (c tuneCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	path, err := h.Resolve(c.Device)
	if err != nil {
		return nil, err
	}
	old, err := Tunings().Need(ctx, env.On(h), string(path))
	if err != nil {
		return nil, err
	}
	wanted := c.Of(*old)
	if err := wanted.Put(ctx, h, path); err != nil {
		return nil, err
	}
	sectors := strconv.Itoa(wanted.ReadAhead)
	readOnly := map[bool]string{true: "1", false: "0"}[wanted.ReadOnly]
	return zip([]string{"getra", "getfra", "getro"}, []string{sectors, sectors, readOnly}), nil
}

type dumpCall struct {
	on
	Only []string `salt:"args" doc:"The figures to return, such as getsize64. By default, all."`
}

// As in Salt, the answer for what is no block device is false.
func (c dumpCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all := strings.Fields("getro getsz getss getpbsz getiomin getioopt getalignoff getmaxsect " +
		"getsize getsize64 getra getfra")
	names := c.Only
	if len(names) == 0 {
		names = all
	}
	argv := []string{"blockdev"}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("blockdev has no figure %s; use %s", name, strings.Join(all, ", "))
		}
		argv = append(argv, "--"+name)
	}
	answer, err := ask(ctx, h, append(argv, string(c.Device))...)
	if tool.Exited(err, 1) {
		return value.Bool(false), nil
	}
	if err != nil {
		return nil, err
	}
	return zip(names, strings.Fields(answer)), nil
}
