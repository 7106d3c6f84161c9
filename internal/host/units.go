package host

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
)

// UnitView reads the service manager.
type UnitView interface {
	// ExpectUnit says that Unit will be asked about name, so that one query can answer for many.
	ExpectUnit(name UnitName)
	// Unit describes a unit, which need not exist.
	Unit(context.Context, UnitName) (Unit, error)
	// UnitNames lists the units that are installed or loaded, sorted.
	UnitNames(context.Context) ([]UnitName, error)
}

// UnitWriter controls services.
type UnitWriter interface {
	// ControlUnit acts on a unit, having made systemd read any of its files that have changed.
	ControlUnit(context.Context, UnitName, UnitAction, UnitOptions) error
	// ReloadUnits makes systemd read all unit files.
	ReloadUnits(context.Context) error
}

// ErrUnitsOffline means that systemd is installed and did not boot the machine, as in a chroot.
var ErrUnitsOffline = errors.New("systemd is not running on this machine")

// UnitAction is a verb of systemctl.
type UnitAction string

const (
	Start       UnitAction = "start"
	Stop        UnitAction = "stop"
	Restart     UnitAction = "restart"
	Reload      UnitAction = "reload"
	ForceReload UnitAction = "force-reload"
	Enable      UnitAction = "enable"
	Disable     UnitAction = "disable"
	Mask        UnitAction = "mask"
	Unmask      UnitAction = "unmask"
)

// UnitOptions modify a UnitAction.
type UnitOptions struct {
	// NoBlock does not wait for the outcome.
	NoBlock bool
	// Runtime masks or unmasks until the next boot only.
	Runtime bool
}

// Boot says whether a unit starts with the machine.
type Boot uint8

const (
	Disabled Boot = iota
	Enabled
	// Static units have no switch of their own: others pull them in, such as those that their Also= names.
	Static
)

// Unit describes a systemd unit. The zero Unit does not exist.
type Unit struct {
	Exists, Active, Masked bool
	// Changing marks a unit on its way up or down, such as one that waits to be restarted after a crash.
	Changing bool
	Boot     Boot
	// File is the unit file, if there is one.
	File Path
	// ID is the unit's own name, if it was asked for by an alias.
	ID UnitName
	// Unsure marks a unit that does not exist in a preview, and that an opaque effect may have supplied.
	Unsure bool
}

// UnitName is the name of a unit with its type, such as ssh.service.
type UnitName string

const unitCharacters = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:-_.\@`

// UnitNamed completes a name as systemctl does: it adds ".service" to one without a type, and escapes it.
func UnitNamed(name string) UnitName {
	switch path.Ext(name) {
	case ".service", ".socket", ".device", ".mount", ".automount", ".swap", ".target", ".path", ".timer", ".slice", ".scope":
		return escapeUnit(name)
	}
	return escapeUnit(name + ".service")
}

// escapeUnit leaves a pattern or a path invalid, as systemctl would take it for other units.
func escapeUnit(name string) UnitName {
	prefix, _, _ := strings.Cut(name, "@")
	if UnitName(name).Valid() || strings.ContainsAny(name, "*?[") || strings.Contains(prefix, "/") {
		return UnitName(name)
	}
	var escaped strings.Builder
	for _, c := range []byte(strings.ReplaceAll(name, "/", "-")) {
		if strings.IndexByte(unitCharacters, c) >= 0 {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, `\x%02x`, c)
		}
	}
	return UnitName(escaped.String())
}

// Short returns the name as Salt shows it.
func (n UnitName) Short() string { return strings.TrimSuffix(string(n), ".service") }

// Type returns the suffix, with its dot.
func (n UnitName) Type() string { return path.Ext(string(n)) }

// Valid reports whether systemd allows the name. It would take others for patterns or paths.
func (n UnitName) Valid() bool {
	return len(n) > len(n.Type()) && len(n) < 256 && n[0] != '@' && strings.Trim(string(n), unitCharacters) == ""
}

// Template returns getty@.service for getty@tty1.service, and "" for a name without "@".
func (n UnitName) Template() UnitName {
	if prefix, _, ok := strings.Cut(string(n), "@"); ok {
		return UnitName(prefix + "@" + n.Type())
	}
	return ""
}

// MaskLink returns where the link to /dev/null lies that masks the unit.
func (n UnitName) MaskLink(runtime bool) Path {
	if runtime {
		return Path("/run/systemd/system").Join(string(n))
	}
	return Path("/etc/systemd/system").Join(string(n))
}

// IsShuttingDown reports whether systemd is on its way to a reboot or a halt.
func IsShuttingDown(ctx context.Context, view View) bool {
	if _, err := view.Stat("/run/systemd/system"); err != nil {
		return false
	}
	result, _ := view.Probe(ctx, Command{Argv: []string{"systemctl", "is-system-running"}, Timeout: time.Minute})
	return strings.TrimSpace(result.Stdout) == "stopping"
}
