package mount

import (
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/kit/sysconf"
)

// isTag reports whether a device is named by something on it, as in UUID=....
func isTag(device string) bool {
	switch tag, _, ok := strings.Cut(device, "="); tag {
	case "UUID", "LABEL", "PARTUUID", "PARTLABEL":
		return ok
	}
	return false
}

// GuessedType is the type, or the one that mount takes a share for if it is left to choose.
func (e Entry) GuessedType() string {
	switch {
	case e.Type != "auto" && e.Type != "":
		return e.Type
	case strings.Contains(e.Device, ":") && !strings.HasPrefix(e.Device, "/") && !isTag(e.Device):
		return "nfs"
	case strings.HasPrefix(e.Device, "//"):
		return "cifs"
	}
	return e.Type
}

// Locate returns the path of a device that is named by a tag or through links. Other names stay as they are.
func Locate(ctx context.Context, view host.View, device string) (string, error) {
	if isTag(device) {
		tag, text, _ := strings.Cut(device, "=")
		link := host.Path("/dev/disk/by-" + strings.ToLower(tag)).Join(strings.Trim(text, `"`))
		switch {
		case sysconf.Exists(view, link):
			device = string(link)
		case !sysconf.HasKernel(view):
			return device, nil
		default:
			found, err := tool.Ask(ctx, view, tool.Command("findfs", device))
			if err != nil {
				return "", host.Missing("cannot find the device %s: %v", device, err)
			}
			device = found
		}
	}
	if !strings.HasPrefix(device, "/") || strings.HasPrefix(device, "//") {
		return device, nil
	}
	resolved, err := view.Resolve(host.Path(path.Clean(device)))
	return string(resolved), err
}

// Convert names a device in another way: by device, uuid, label, partuuid or partlabel.
func Convert(ctx context.Context, view host.View, device, way string) (string, error) {
	tag := strings.ToUpper(way)
	switch {
	case way == "", strings.HasPrefix(device, tag+"="), way == "device" && !isTag(device):
		return device, nil
	case way != "device" && !isTag(tag+"="):
		return "", fmt.Errorf("mount_by must be device, uuid, label, partuuid or partlabel, not %q", way)
	}
	located, err := Locate(ctx, view, device)
	if err != nil || way == "device" {
		return located, err
	}
	text, err := tool.Ask(ctx, view, tool.Command("blkid", "-s", tag, "-o", "value", "--", located))
	if err != nil || text == "" {
		return "", host.Missing("Device %s cannot be converted to %s", device, way)
	}
	return tag + "=" + text, nil
}

// Shows reports whether the mount is of the entry's device.
func (m *Mount) Shows(ctx context.Context, view host.View, e Entry) (bool, error) {
	// FUSE's devices are written type#device.
	_, fused, isFUSE := strings.Cut(e.Device, "#")
	switch {
	case strings.TrimRight(m.Device, "/") == strings.TrimRight(e.Device, "/"), isFUSE && fused == m.Device:
		return true, nil
	case e.Options.Binds():
		source, err := view.Stat(host.Path(path.Clean("/" + e.Device)))
		shown, _ := view.Stat(m.Point)
		return source.ID == shown.ID, err
	case m.Type == e.Type && hasNoDevice(e.Type):
		return true, nil
	}
	wanted, err := Locate(ctx, view, e.Device)
	if err != nil {
		return false, err
	}
	current, err := Locate(ctx, view, m.Device)
	if err != nil || current == wanted {
		return true, err
	}
	// The kernel may know the disk under another name, such as /dev/root, or reach a file through a loop.
	block, _ := view.Resolve(host.Path("/sys/dev/block").Join(m.Number))
	backing, _ := host.ReadFile(view, block.Join("loop/backing_file"))
	if "/dev/"+block.Base() == wanted || strings.TrimSuffix(string(backing), "\n") == wanted {
		return true, nil
	}
	if strings.HasPrefix(wanted, "/") && !strings.HasPrefix(wanted, "//") && sysconf.HasKernel(view) && !sysconf.Exists(view, host.Path(wanted)) {
		return false, host.Missing("the device %s does not exist", e.Device)
	}
	return false, nil
}

// hasNoDevice is true of the file systems whose device is any word. Mounting a tmpfs anew would empty it.
func hasNoDevice(fstype string) bool {
	switch fstype {
	case "tmpfs", "ramfs", "devtmpfs", "proc", "sysfs", "devpts", "hugetlbfs", "mqueue", "bpf", "debugfs", "tracefs", "cgroup2":
		return true
	}
	return false
}
