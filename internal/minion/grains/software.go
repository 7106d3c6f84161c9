package grains

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// salt gives the release of Salt that gosalt stands in for, since formulas choose their syntax by it.
func (m *machine) salt(grains *value.Dict) {
	digest := sha256.Sum256([]byte(m.id))
	grains.With("saltversion", value.Str("3006.0")).With("saltversioninfo", value.NewList(value.Int(3006), value.Int(0))).
		With("master", value.OrNone(m.settings.Opts.Field("master"))).With("ps", value.Str("ps -efHww")).
		With("server_id", value.Int(binary.BigEndian.Uint32(digest[len(digest)-4:])&math.MaxInt32))
}

func (m *machine) account(grains *value.Dict) {
	uid, gid := m.view.Self()
	user, _ := m.view.UserByID(uid)
	group, _ := m.view.GroupByID(gid)
	grains.With("uid", value.Int(uid)).With("username", value.Str(cmp.Or(user.Name, strconv.Itoa(uid)))).
		With("gid", value.Int(gid)).With("groupname", value.Str(cmp.Or(group.Name, strconv.Itoa(gid))))
}

func (m *machine) getenv(name string) string {
	text, _ := host.Getenv(m.view, name)
	return text
}

func (m *machine) process(grains *value.Dict) {
	system, path := m.view.System(), m.getenv("PATH")
	locale, _, _ := strings.Cut(cmp.Or(m.getenv("LC_ALL"), m.getenv("LC_CTYPE"), m.getenv("LANG")), "@")
	language, encoding, _ := strings.Cut(locale, ".")
	if language == "" || language == "C" || language == "POSIX" {
		language = "en_US" // as Python reports it
	}
	zone := "UTC"
	if !m.view.RunMode().IsOffline() {
		zone, _ = time.Now().Zone()
	}
	grains.With("pid", value.Int(system.PID)).With("cwd", value.Str(system.WorkDir)).With("shell", value.Str(cmp.Or(m.getenv("SHELL"), "/bin/sh"))).
		With("path", value.Str(path)).With("systempath", value.Strings(strings.Split(path, ":"))).
		With("locale_info", value.NewDict().With("defaultlanguage", value.Str(language)).With("defaultencoding", value.Str(cmp.Or(encoding, "UTF-8"))).
			With("detectedencoding", value.Str("utf-8")).With("timezone", value.Str(zone)))
}

func (m *machine) boot(grains *value.Dict) {
	_, transactional := host.Which(m.view, "transactional-update")
	grains.With("init", value.Str(m.initSystem())).With("kernelparams", kernelParameters(m.read("/proc/cmdline"))).
		With("transactional", value.Bool(transactional))
	if id := cmp.Or(m.read("/etc/machine-id"), m.read("/var/lib/dbus/machine-id")); id != "" {
		grains.With("machine_id", value.Str(id))
	}
	if _, installed := host.Which(m.view, "selinuxenabled"); installed {
		mode := "Disabled"
		switch m.read("/sys/fs/selinux/enforce") {
		case "1":
			mode = "Enforcing"
		case "0":
			mode = "Permissive"
		}
		grains.With("selinux", value.NewDict().With("enabled", value.Bool(mode != "Disabled")).With("enforced", value.Str(mode)))
	}
}

func (m *machine) initSystem() string {
	if m.exists("/run/systemd/system") {
		return "systemd"
	}
	switch name := m.read("/proc/1/comm"); {
	case name == "supervisord", name == "dumb-init", name == "tini", name == "runit":
		return name
	case name == "init" && m.exists("/etc/inittab"):
		return "sysvinit"
	}
	return "unknown"
}

func kernelParameters(line string) *value.List {
	parameters := value.NewList()
	words, _ := shellwords.Split(line)
	for _, word := range words {
		name, text, hasValue := strings.Cut(word, "=")
		parameter := value.NewTuple(value.Str(name), value.None)
		if hasValue {
			parameter.Items[1] = value.Str(text)
		}
		parameters.Append(parameter)
	}
	return parameters
}

// output returns what a program prints, or nothing if the machine lacks it or is simulated.
func (m *machine) output(program string, arguments ...string) string {
	path, found := host.Which(m.view, program)
	if !found || m.view.RunMode().IsOffline() {
		return ""
	}
	result, _ := m.view.Probe(m.ctx, host.Command{Argv: append([]string{string(path)}, arguments...), Timeout: 10 * time.Second})
	return strings.TrimSpace(result.Stdout)
}

func (m *machine) systemd(grains *value.Dict) {
	text := m.output("systemctl", "--version")
	if m.view.RunMode().IsOffline() {
		text = "systemd 252"
	}
	title, features, _ := strings.Cut(text, "\n")
	if words := strings.Fields(title); len(words) > 1 {
		grains.With("systemd", value.NewDict().With("version", value.Str(words[1])).With("features", value.Str(features)))
	}
}

// python describes the interpreter that runs formulas' own code. Without one, the version is just 3:
// formulas read it to choose between the names of packages.
func (m *machine) python(grains *value.Dict) {
	if path, found := host.Which(m.view, "python3"); found {
		grains.With("pythonexecutable", value.Str(path))
	}
	version := value.NewList()
	for word := range strings.FieldsSeq(cmp.Or(m.output("python3", "-ISc", "import sys; print(*sys.version_info)"), "3")) {
		version.Append(pyyaml.Argument(word))
	}
	grains.With("pythonversion", version)
}
