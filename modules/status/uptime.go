package status

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type uptimeCall struct{}

func (uptimeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	text, err := read(h, "/proc/uptime")
	if err != nil {
		return nil, err
	}
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	digits, _, _ := strings.Cut(text, ".")
	seconds := whole(digits)
	since := time.Now().UTC().Add(-time.Duration(seconds) * time.Second)
	uptime := value.NewDict().With("seconds", value.Int(seconds)).With("days", value.Int(seconds/day)).
		With("time", value.Str(fmt.Sprintf("%d:%d", seconds%day/hour, seconds%hour/minute))).
		With("since_iso", value.Str(since.Format("2006-01-02T15:04:05.000000"))).With("since_t", value.Int(since.Unix()))
	if logins, err := tool.Ask(ctx, h, tool.Command("who")); err == nil {
		uptime.With("users", value.Int(len(rows(logins, 1))))
	}
	return uptime, nil
}

func bootTime(view host.View) (int64, error) {
	text, err := read(view, "/proc/stat")
	return counters(text)["btime"], err
}

type bootTimeCall struct {
	Format string `salt:"time_format" doc:"Return the local time in this layout, as strftime takes it."`
}

func (c bootTimeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	booted, err := bootTime(h)
	if err != nil {
		return nil, err
	}
	if c.Format == "" {
		return value.Int(booted), nil
	}
	return value.Str(timefmt.Format(time.Unix(booted, 0), c.Format)), nil
}

type loginsCall struct{}

// Whether w shows where a login comes from depends on its build, so its headings tell the columns.
func (loginsCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	table, err := tool.Ask(ctx, h, host.Command{Argv: []string{"w"}, Env: []string{"LC_ALL=C", "PROCPS_USERLEN=32"}})
	if err != nil {
		return nil, err
	}
	return parseLogins(table), nil
}

func parseLogins(table string) value.Value {
	logins := value.NewList()
	_, table, _ = strings.Cut(table, "\n")
	header, table, _ := strings.Cut(table, "\n")
	headings := strings.Fields(strings.ToLower(strings.ReplaceAll(header, "@", "")))
	terminal := strings.Index(header, "TTY")
	for line := range strings.Lines(table) {
		if terminal >= 0 && terminal < len(line) && line[terminal] == ' ' {
			line = line[:terminal] + "?" + line[terminal:] // a login without a terminal
		}
		words := strings.Fields(line)
		if len(headings) == 0 || len(words) < len(headings) {
			continue
		}
		login := value.NewDict()
		for i, heading := range headings {
			login.With(heading, value.Str(words[i]))
		}
		logins.Append(login.With("what", value.Str(strings.Join(words[len(headings)-1:], " "))))
	}
	return logins
}

type usableCPUsCall struct{}

func (usableCPUsCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if h.RunMode().IsOffline() {
		return fileCall{"/proc/cpuinfo", cpuCount}.Call(ctx, env, h)
	}
	count, err := tool.Ask(ctx, h, tool.Command("nproc"))
	if err != nil {
		return nil, err
	}
	return number(count), nil
}
