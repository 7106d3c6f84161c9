// Package timezone reads and sets the machine's time zone, and what its hardware clock keeps.
package timezone

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

const (
	zones     host.Path = "/usr/share/zoneinfo"
	localtime host.Path = "/etc/localtime"
	// debianZone repeats the zone's name, where it exists.
	debianZone host.Path = "/etc/timezone"
	adjtime    host.Path = "/etc/adjtime"
)

func current(view host.View) (string, error) {
	link, err := host.OrAbsent(view.Lstat(localtime))
	if _, name, ok := strings.Cut(link.Target, "zoneinfo/"); ok || err != nil {
		return name, err
	}
	doc, err := file.ReadDocument(view, file.Name(debianZone), true)
	return cmp.Or(strings.TrimSpace(doc.Text), "UTC"), err
}

// rulesOf returns a zone's file. Without a kernel, a zone that is missing has none, and is no error.
func rulesOf(view host.View, zone string) (host.Content, error) {
	if sysconf.OneWord("a time zone", zone) != nil || !fs.ValidPath(zone) {
		return nil, fmt.Errorf("%q is not the name of a time zone", zone)
	}
	// What cannot be read is no zone.
	rules, err := host.ReadFile(view, zones.Join(zone))
	switch {
	case !sysconf.HasKernel(view) && err != nil:
		return nil, nil
	case sysconf.HasKernel(view) && !bytes.HasPrefix(rules, []byte("TZif")):
		return nil, host.Missing("there is no time zone %s in %s", zone, zones)
	}
	return host.Bytes(rules), nil
}

// IsSet reports whether the machine follows the rules of a zone, under that name or another.
func IsSet(view host.View, zone string) (bool, error) {
	rules, err := rulesOf(view, zone)
	if rules == nil || !sysconf.Exists(view, localtime) {
		return false, err
	}
	return file.Holds(view, localtime, rules)
}

// Set points /etc/localtime at a zone. systemd watches that link.
func Set(ctx context.Context, h host.Host, zone string) error {
	rules, err := rulesOf(h, zone)
	if err != nil {
		return err
	}
	if rules == nil {
		host.KeepPaths(ctx, h, localtime)
		command := host.Command{Argv: []string{"timedatectl", "set-timezone", zone}, Foreseen: true}
		if _, err := tool.RunOrForesee(ctx, h, command, func() error { return sysconf.Put(h, zones.Join(zone), zone) }); err != nil {
			return err
		}
	}
	// The link comes last, since it alone tells a later run that the zone is set.
	if sysconf.Exists(h, debianZone) {
		if err := sysconf.Put(h, debianZone, zone+"\n"); err != nil {
			return err
		}
	}
	return h.PutSymlink(localtime, string(zones.Join(zone)), host.Attrs{})
}

// ClockIsUTC reports what the hardware clock keeps, which is the third line of adjtime_config(5).
func ClockIsUTC(view host.View) (bool, error) {
	doc, err := file.ReadDocument(view, file.Name(adjtime), true)
	lines := file.SplitLines(doc.Text)
	return len(lines) < 3 || strings.TrimSpace(lines[2]) != "LOCAL", err
}

// SetClock makes the hardware clock keep UTC or local time.
func SetClock(ctx context.Context, h host.Host, utc bool) error {
	h.Keep(ctx, host.Thing{Kind: "hardware", Name: "clock"}, func() (host.Reversal, error) {
		reversal := host.Stepping(tool.Command("grep", "-sx", "LOCAL", string(adjtime)), clockCommand(h, !utc))
		reversal.Look.MayFail = true
		return reversal, nil
	})
	word := "LOCAL"
	if utc {
		word = "UTC"
	}
	_, err := tool.RunOrForesee(ctx, h, clockCommand(h, utc), func() error { return sysconf.Put(h, adjtime, "0.0 0 0\n0\n"+word+"\n") })
	return err
}

func clockCommand(view host.View, utc bool) host.Command {
	argv := []string{"hwclock", "--systohc", "--localtime"}
	if sysconf.HasSystemd(view) {
		argv = []string{"timedatectl", "set-local-rtc", fmt.Sprint(!utc)}
	} else if utc {
		argv[2] = "--utc"
	}
	return host.Command{Argv: argv, Foreseen: true}
}
