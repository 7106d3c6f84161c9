package grains

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// Hostname returns the kernel's name for the machine. A simulated one is named after its node.
func Hostname(view host.View, id string) string {
	system := view.System()
	if view.RunMode().IsOffline() && system.Hostname == "localhost" {
		short, _, _ := strings.Cut(id, ".")
		return short
	}
	return system.Hostname
}

func (m *machine) kernel(grains *value.Dict) {
	system, name := m.view.System(), value.Str(Hostname(m.view, m.id))
	grains.With("kernel", value.Str(system.Kernel)).With("kernelrelease", value.Str(system.Release)).
		With("kernelversion", value.Str(system.Version)).With("cpuarch", value.Str(system.Machine)).
		With("nodename", name).With("localhost", name)
}

// assignments reads the NAME="value" lines of os-release(5).
func assignments(text string) map[string]string {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, quoted, ok := strings.Cut(strings.TrimSpace(line), "=")
		if words, err := shellwords.Split(quoted); ok && err == nil {
			fields[name] = strings.Join(words, " ")
		}
	}
	return fields
}

func (m *machine) distribution(grains *value.Dict) {
	text := m.read("/etc/os-release")
	if text == "" {
		text = m.read("/usr/lib/os-release")
	}
	fields, lsb := assignments(text), assignments(m.read("/etc/lsb-release"))
	id, fullName := fields["ID"], cmp.Or(fields["NAME"], "Linux")
	fullName = suseName(id, fullName)
	release, codename := fields["VERSION_ID"], fields["VERSION_CODENAME"]
	switch id {
	case "almalinux", "rocky":
		codename = cmp.Or(codename, inParentheses(fields["VERSION"]))
	case "debian", "ubuntu", "linuxmint", "pop", "astra", "mendel":
	default:
		codename = cmp.Or(codename, fields["PRETTY_NAME"])
	}
	if lsb["DISTRIB_ID"] == "" {
		lsb = map[string]string{"DISTRIB_ID": fullName, "DISTRIB_RELEASE": release, "DISTRIB_CODENAME": codename}
	}
	if strings.Contains(codename, "Red Hat") {
		codename = inParentheses(fields["VERSION"])
	}
	if words := strings.Fields(m.read("/etc/centos-release")); fullName == "CentOS Linux" && len(words) > 3 {
		release = words[3] // os-release has only the major number
	}
	for _, name := range []string{"id", "release", "codename", "description"} {
		if text := lsb["DISTRIB_"+strings.ToUpper(name)]; text != "" {
			grains.With("lsb_distrib_"+name, value.Str(text))
		}
	}
	name := osName(id, fullName)
	family := osFamily(name, strings.Fields(id+" "+fields["ID_LIKE"]))
	grains.With("os", value.Str(name)).With("os_family", value.Str(family)).With("osfullname", value.Str(fullName)).
		With("oscodename", value.Str(codename)).With("osarch", value.Str(packageArch(family, m.view.System().Machine)))
	addRelease(grains, name, fullName, release)
}

// suseName is Salt's shorter name of Leap.
func suseName(id, fullName string) string {
	if strings.HasPrefix(id, "opensuse") && fullName == "openSUSE Leap" {
		return "Leap"
	}
	return fullName
}

func inParentheses(text string) string {
	_, text, _ = strings.Cut(text, "(")
	text, _, _ = strings.Cut(text, ")")
	return text
}

func addRelease(grains *value.Dict, name, fullName, release string) {
	parts := value.NewTuple()
	for part := range strings.SplitSeq(release, ".") {
		if part == "" {
			continue
		}
		var item value.Value = value.Str(part)
		if number, err := strconv.ParseUint(part, 10, 63); err == nil {
			item = value.Int(number)
		}
		parts.Items = append(parts.Items, item)
	}
	grains.With("osrelease", value.Str(release)).With("osrelease_info", parts)
	major, _, _ := strings.Cut(release, ".")
	if number, err := strconv.ParseUint(major, 10, 63); err == nil {
		grains.With("osmajorrelease", value.Int(number))
	}
	if name == "Debian" || name == "Raspbian" {
		fullName = name
	}
	if name != "Ubuntu" && name != "Pop" {
		release = major
	}
	grains.With("osfinger", value.Str(fullName+"-"+release))
}

// osName returns Salt's short name of a distribution.
func osName(id, fullName string) string {
	switch id {
	case "rhel":
		return "RedHat"
	case "ol":
		return "OEL"
	case "almalinux":
		return "AlmaLinux"
	case "cloudlinux":
		return "CloudLinux"
	case "linuxmint":
		return "Mint"
	case "pop":
		return "Pop"
	case "sles", "sled", "sles_sap", "sle_hpc", "sle-micro", "sl-micro":
		return "SUSE"
	}
	if strings.HasPrefix(id, "opensuse") {
		return "SUSE"
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(fullName), func(word string) bool {
		return word == "Linux" || word == "GNU/Linux"
	}), " ")
}

// osFamily goes by the distribution's own ID and those that it says it is like.
func osFamily(name string, lineage []string) string {
	for _, id := range lineage {
		switch id {
		case "debian", "ubuntu":
			return "Debian"
		case "rhel", "fedora", "centos", "virtuozzo", "openEuler":
			return "RedHat"
		case "suse", "sles", "opensuse", "sle-micro", "sl-micro":
			return "Suse"
		case "arch", "manjaro", "manjaro-arm":
			return "Arch"
		}
	}
	return name
}

// packageArch returns the package manager's name for the kernel's architecture.
func packageArch(family, machine string) string {
	if family != "Debian" {
		return machine
	}
	switch machine {
	case "x86_64":
		return "amd64"
	case "aarch64":
		return "arm64"
	case "i586", "i686":
		return "i386"
	case "armv6l", "armv7l", "armv8l":
		return "armhf"
	case "ppc64le":
		return "ppc64el"
	case "loongarch64":
		return "loong64"
	}
	return machine
}
