package host

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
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

// The actions.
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

// The settings.
const (
	Disabled Boot = iota
	Enabled
	// Static units have no switch: others pull them in.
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
	// Unsure marks a unit that does not exist in a preview, and that an opaque effect may have supplied.
	Unsure bool
}

// UnitName is the name of a unit with its type, such as ssh.service.
type UnitName string

// UnitNamed adds ".service" to a name that has no type.
func UnitNamed(name string) UnitName {
	switch path.Ext(name) {
	case ".service", ".socket", ".device", ".mount", ".automount", ".swap", ".target", ".path", ".timer", ".slice", ".scope":
		return UnitName(name)
	}
	return UnitName(name + ".service")
}

// Short returns the name as Salt shows it.
func (n UnitName) Short() string { return strings.TrimSuffix(string(n), ".service") }

// Type returns the suffix, with its dot.
func (n UnitName) Type() string { return path.Ext(string(n)) }

// Valid reports whether systemd allows the name. It would take others for patterns or paths.
func (n UnitName) Valid() bool {
	const allowed = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:-_.\@`
	return len(n) > len(n.Type()) && len(n) < 256 && n[0] != '@' && strings.Trim(string(n), allowed) == ""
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

// UnitDirs returns the folders of unit files, the strongest first.
func UnitDirs() []Path {
	return []Path{"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system"}
}

// UnitOnDisk describes a unit by its files alone, as systemd will find it on its next reload.
func UnitOnDisk(files FileView, name UnitName) Unit {
	if !name.Valid() {
		return Unit{}
	}
	for _, dir := range UnitDirs() {
		file := dir.Join(string(name))
		if info, err := files.Lstat(file); err == nil {
			return Unit{Exists: true, File: file, Masked: info.Target == "/dev/null", Boot: bootOf(files, file)}
		}
	}
	if template := name.Template(); template != "" && template != name {
		return UnitOnDisk(files, template)
	}
	info, err := files.Stat(Path("/etc/init.d").Join(name.Short()))
	return Unit{Exists: err == nil && info.Kind == File && info.Mode&0o100 != 0}
}

func bootOf(files FileView, file Path) Boot {
	if text, err := ReadFile(files, file); err == nil && len(text) > 0 && !strings.Contains(string(text), "[Install]") {
		return Static
	}
	return Disabled
}

// UnitFiles lists the units that have a file, sorted.
func UnitFiles(files FileView) []UnitName {
	var names []UnitName
	for _, dir := range UnitDirs() {
		members, _ := files.ReadDir(dir)
		for _, member := range members {
			if name := UnitNamed(member.Name); string(name) == member.Name {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
