package mount

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// area is a line of /proc/swaps. The heading has no path.
type area struct{ path, kind, size, used, priority string }

func parseArea(line string) area {
	words := strings.Fields(line)
	if len(words) < 5 || words[0] == "Filename" {
		return area{}
	}
	return area{unescape(words[0]), words[1], words[2], words[3], words[4]}
}

func (a area) describe() *value.Dict {
	return value.NewDict().With("type", value.Str(a.kind)).With("size", value.Str(a.size)).
		With("used", value.Str(a.used)).With("priority", value.Str(a.priority))
}

func readAreas(env *minion.Env) (*sysconf.Table[area], error) {
	return sysconf.Read(env, "/proc/swaps", parseArea)
}

// Swap is a device or file to swap to.
type Swap struct {
	path  string
	areas *sysconf.Table[area]
}

// FindSwap looks a device or file up in the kernel's table.
func FindSwap(ctx context.Context, env *minion.Env, name string) (swap Swap, err error) {
	swap.path, err = Locate(ctx, env.View(), name)
	if err == nil {
		swap.areas, err = readAreas(env)
	}
	return swap, err
}

func (s Swap) is(a *area) bool { return a.path == s.path && a.path != "" }

// Active reports whether the kernel swaps to it.
func (s Swap) Active() bool { return s.areas.Index(s.is) >= 0 }

// Activate runs swapon with further options.
func (s Swap) Activate(ctx context.Context, h host.Host, options ...string) error {
	if strings.HasPrefix(s.path, "/") && sysconf.HasKernel(h) && !sysconf.Exists(h, host.Path(s.path)) {
		return host.Missing("the swap %s does not exist", s.path)
	}
	if s.isUnprepared(h) {
		return host.Missing("%s is no swap area; mkswap makes it one", s.path)
	}
	s.keep(ctx, h, "swapoff")
	argv := slices.Concat([]string{"swapon"}, options, []string{"--", s.path})
	_, err := tool.RunOrForesee(ctx, h, host.Command{Argv: argv, Foreseen: true}, func() error {
		s.areas.Append(escape(s.path) + " file 0 0 -2")
		return s.areas.Save(h)
	})
	return err
}

// isUnprepared reports whether the swap is a file that can be read, and that lacks the mark at the end of its first page.
func (s Swap) isUnprepared(view host.View) bool {
	const largestPage = 64 << 10
	path := host.Path("/").Join(s.path)
	if info, err := view.Stat(path); err != nil || info.Kind != host.File || !sysconf.HasKernel(view) {
		return false
	}
	content, err := view.Content(path)
	if err != nil {
		return false
	}
	reader, err := content.Open()
	if err != nil {
		return false
	}
	defer reader.Close()
	start, err := io.ReadAll(io.LimitReader(reader, largestPage))
	// swapon repairs the mark that hibernation leaves.
	return err == nil && !bytes.Contains(start, []byte("SWAPSPACE2")) && !bytes.Contains(start, []byte("SUSPEND"))
}

func (s Swap) deactivate(ctx context.Context, env *minion.Env, h host.Host) error {
	back := []string{"swapon"}
	for _, active := range s.areas.Select(s.is) {
		// The kernel numbers the areas without a priority from -2 downwards.
		if !strings.HasPrefix(active.priority, "-") {
			back = append(back, "--priority", active.priority)
		}
	}
	s.keep(ctx, h, append(back, s.discarding(ctx, env)...)...)
	_, err := tool.RunOrForesee(ctx, h, host.Command{Argv: []string{"swapoff", "--", s.path}, Foreseen: true}, func() error {
		s.areas.Delete(s.is)
		return s.areas.Save(h)
	})
	return err
}

// discarding returns swapon's flags for the swap's discard in fstab, since the kernel does not list it.
func (s Swap) discarding(ctx context.Context, env *minion.Env) (flags []string) {
	table, err := Config{"/etc/fstab"}.Read(env)
	if err != nil {
		return nil
	}
	for _, entry := range table.Select(func(e *Entry) bool { return e.Type == "swap" }) {
		for _, option := range entry.Options {
			if option != "discard" && !strings.HasPrefix(option, "discard=") {
				continue
			}
			if path, err := Locate(ctx, env.View(), entry.Device); err == nil && path == s.path {
				flags = append(flags, "--"+option)
			}
		}
	}
	return flags
}

type swaps struct{}

func (swaps) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	areas, err := readAreas(env.On(h))
	if err != nil {
		return nil, err
	}
	described := value.NewDict()
	for _, a := range areas.Select(func(a *area) bool { return a.path != "" }) {
		described.With(a.path, a.describe())
	}
	return described, nil
}

type swapOff struct {
	Name string `salt:"name,required" doc:"The device or file."`
}

func (s swapOff) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	swap, err := FindSwap(ctx, env.On(h), s.Name)
	if err != nil || !swap.Active() {
		return value.None, err
	}
	return value.Bool(true), swap.deactivate(ctx, env.On(h), h)
}

type swapOn struct {
	swapOff
	Priority string `salt:"priority" doc:"Areas of a higher priority are used first."`
}

func (s swapOn) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	swap, err := FindSwap(ctx, env.On(h), s.Name)
	if err != nil {
		return nil, err
	}
	answer := value.NewDict().With("new", value.Bool(!swap.Active()))
	if !swap.Active() {
		var options []string
		if s.Priority != "" {
			options = []string{"-p", s.Priority}
		}
		err = swap.Activate(ctx, h, options...)
		if err == nil {
			swap, err = FindSwap(ctx, env.On(h), s.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, a := range swap.areas.Select(swap.is) {
		answer.With("stats", a.describe())
	}
	return answer, nil
}
