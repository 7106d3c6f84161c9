// Package system restarts the machine, and keeps its kernel packages.
package system

import "gosalt/modules"

func Functions() []modules.Definition {
	kernel := func(name, doc string, tell kernelQuery) modules.Definition {
		create := func() modules.Function { return &kernelCall{tell: tell} }
		return modules.Definition{Name: "kernelpkg." + name, Doc: doc, New: create, Subject: modules.Facts}
	}
	return []modules.Definition{
		modules.Define[Reboot]("system.reboot", "Restarts the machine once gosalt has ended, or at a time."),
		modules.Define[shutdownCall]("system.shutdown", "Switches the machine off once gosalt has ended, or at a time."),
		modules.Define[poweroffCall]("system.poweroff", "Switches the machine off once gosalt has ended."),
		modules.Define[haltCall]("system.halt", "Stops the machine once gosalt has ended, and leaves its power on."),
		kernel("active", "Returns the release of the running kernel.", active),
		kernel("list_installed", "Lists the installed kernels of the running one's flavour, oldest first.", installed),
		kernel("latest_installed", "Returns the newest installed kernel, or None.", latestInstalled),
		kernel("latest_available", "Returns the newest kernel that is installed or on offer.", latestAvailable),
		kernel("needs_reboot", "Reports whether a newer kernel is installed than the running one.", needsReboot),
		kernel("upgrade_available", "Reports whether a newer kernel is on offer than any installed.", upgradeAvailable),
		modules.Define[upgradeCall]("kernelpkg.upgrade", "Installs the newest kernel."),
		modules.Define[removeCall]("kernelpkg.remove", "Removes a kernel other than the running one."),
		modules.Define[cleanupCall]("kernelpkg.cleanup", "Removes the kernels that are neither running nor the newest."),
	}
}
