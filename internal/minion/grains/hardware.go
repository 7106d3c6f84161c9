package grains

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// pairs yields the "key: value" lines of a file of /proc.
func pairs(text string) iter.Seq2[string, string] {
	return func(yield func(key, text string) bool) {
		for line := range strings.Lines(text) {
			if key, text, ok := strings.Cut(line, ":"); ok && !yield(strings.TrimSpace(key), strings.TrimSpace(text)) {
				return
			}
		}
	}
}

func (m *machine) processors(grains *value.Dict) {
	count, model, flags := 0, "Unknown", ""
	for key, text := range pairs(m.read("/proc/cpuinfo")) {
		switch key {
		case "processor":
			count++
		case "# processors":
			count, _ = strconv.Atoi(text)
		case "vendor_id", "model name", "cpu":
			model = text
		case "flags", "Features":
			flags = text
		}
	}
	grains.With("num_cpus", value.Int(count)).With("cpu_model", value.Str(model)).With("cpu_flags", value.Strings(strings.Fields(flags)))
}

func (m *machine) memory(grains *value.Dict) {
	grains.With("mem_total", value.Int(0)).With("swap_total", value.Int(0))
	for key, text := range pairs(m.read("/proc/meminfo")) {
		if kind, ok := strings.CutSuffix(key, "Total"); ok && (kind == "Mem" || kind == "Swap") {
			kibibytes, _ := strconv.ParseInt(strings.TrimSuffix(text, " kB"), 10, 64)
			grains.With(strings.ToLower(kind)+"_total", value.Int(kibibytes/1024))
		}
	}
}

func (m *machine) disks(grains *value.Dict) {
	const dir host.Path = "/sys/block"
	var disks, ssds []string
	devices, _ := m.view.ReadDir(dir)
	for _, device := range devices {
		if strings.HasPrefix(device.Target, "../devices/virtual/") {
			continue
		}
		switch m.read(dir.Join(device.Name + "/queue/rotational")) {
		case "1":
			disks = append(disks, device.Name)
		case "0":
			ssds = append(ssds, device.Name)
		}
	}
	grains.With("disks", value.Strings(disks)).With("ssds", value.Strings(ssds)).With("zfs_support", value.Bool(m.exists("/sys/module/zfs")))
}

func (m *machine) storage(grains *value.Dict) {
	grains.With("fibre_channel_host", value.Bool(m.exists("/sys/class/fc_host")))
	if !m.exists("/proc/mdstat") {
		return
	}
	var arrays []string
	for line := range strings.Lines(m.read("/proc/mdstat")) {
		if name, _, found := strings.Cut(line, " : "); found && strings.HasPrefix(name, "md") {
			arrays = append(arrays, name)
		}
	}
	slices.Sort(arrays)
	grains.With("mdadm", value.Strings(arrays))
}

// volumes maps each volume group to its logical volumes.
func (m *machine) volumes(grains *value.Dict) {
	if _, installed := host.Which(m.view, "lvm"); !installed {
		return
	}
	members := map[string][]string{}
	for line := range strings.Lines(m.output("lvm", "lvs", "--noheadings", "--options=vg_name,lv_name")) {
		if words := strings.Fields(line); len(words) == 2 {
			members[words[0]] = append(members[words[0]], words[1])
		}
	}
	groups := value.NewDict()
	for name := range strings.FieldsSeq(m.output("lvm", "vgs", "--noheadings", "--options=vg_name")) {
		groups.With(name, value.Strings(members[name]))
	}
	grains.With("lvm", groups)
}

func (m *machine) firmware(grains *value.Dict) {
	for _, names := range [][2]string{
		{"biosversion", "bios_version"}, {"biosvendor", "bios_vendor"}, {"biosreleasedate", "bios_date"}, {"boardname", "board_name"},
		{"productname", "product_name"}, {"manufacturer", "sys_vendor"}, {"serialnumber", "product_serial"}, {"uuid", "product_uuid"},
	} {
		if data, err := host.ReadFile(m.view, host.Path("/sys/class/dmi/id").Join(names[1])); err == nil {
			text := strings.ToValidUTF8(strings.TrimSpace(string(data)), "\ufffd")
			if names[0] == "uuid" {
				text = strings.ToLower(text)
			}
			grains.With(names[0], value.Str(text))
		}
	}
	const variables host.Path = "/sys/firmware/efi/efivars"
	secureBoot := m.read(variables.Join("SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"))
	grains.With("efi", value.Bool(m.exists(variables))).With("efi-secure-boot", value.Bool(strings.HasSuffix(secureBoot, "\x01")))
}

func (m *machine) virtual(grains *value.Dict) {
	kind, subtype := "physical", ""
	switch detected := m.output("systemd-detect-virt"); {
	case strings.Contains(m.read("/proc/1/cgroup"), "docker"):
		kind, subtype = "container", "Docker"
	case detected == "podman":
		kind, subtype = "container", "Podman"
	case strings.HasPrefix(detected, "lxc"):
		kind, subtype = "container", "LXC"
	case detected == "docker", detected == "container-other":
		// Salt takes these for physical machines, so formulas run in them with nothing left out.
	case detected == "kvm" && strings.Contains(m.read("/sys/class/dmi/id/sys_vendor"), "Nutanix"):
		kind = detected
		subtype = "Nutanix AHV"
	case detected == "vmware":
		kind = "VMware"
	case detected == "microsoft":
		kind = "VirtualPC"
	case detected == "amazon":
		kind, subtype = "Nitro", "Amazon EC2"
	case detected == "google":
		kind = "gce"
	case detected != "" && detected != "none":
		kind = detected
	}
	grains.With("virtual", value.Str(kind))
	if subtype != "" {
		grains.With("virtual_subtype", value.Str(subtype))
	}
}
