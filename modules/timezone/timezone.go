// Package timezone reads and sets the machine's time zone, and what its hardware clock keeps.
package timezone

import (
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
	if err := sysconf.OneWord("a time zone", zone); err != nil || !fs.ValidPath(zone) {
		return nil, cmp.Or(err, fmt.Errorf("%q is not the name of a time zone", zone))
	}
	if info, _ := view.Stat(zones.Join(zone)); info.Kind == host.File {
		return view.Content(zones.Join(zone))
	}
	if sysconf.HasKernel(view) {
		return nil, host.Missing("there is no time zone %s in %s", zone, zones)
	}
	return nil, nil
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
	if err == nil && rules == nil {
		command := host.Command{Argv: []string{"timedatectl", "set-timezone", zone}}
		_, err = tool.RunOrForesee(ctx, h, command, func() error { return sysconf.Put(h, zones.Join(zone), zone) })
	}
	if err == nil {
		err = h.PutSymlink(localtime, string(zones.Join(zone)), host.Attrs{})
	}
	if err == nil && sysconf.Exists(h, debianZone) {
		err = sysconf.Put(h, debianZone, zone+"\n")
	}
	return err
}

// ClockIsUTC reports what the hardware clock keeps, which is the third line of adjtime_config(5).
func ClockIsUTC(view host.View) (bool, error) {
	doc, err := file.ReadDocument(view, file.Name(adjtime), true)
	lines := file.SplitLines(doc.Text)
	return len(lines) < 3 || strings.TrimSpace(lines[2]) != "LOCAL", err
}

// SetClock makes the hardware clock keep UTC or local time.
func SetClock(ctx context.Context, h host.Host, utc bool) error {
	argv, word := []string{"hwclock", "--systohc", "--localtime"}, "LOCAL"
	if utc {
		argv[2], word = "--utc", "UTC"
	}
	if sysconf.HasSystemd(h) {
		argv = []string{"timedatectl", "set-local-rtc", fmt.Sprint(!utc)}
	}
	_, err := tool.RunOrForesee(ctx, h, host.Command{Argv: argv}, func() error { return sysconf.Put(h, adjtime, "0.0 0 0\n0\n"+word+"\n") })
	return err
}
