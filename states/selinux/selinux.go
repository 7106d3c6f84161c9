// Package selinux holds the states of SELinux's mode and policy.
package selinux

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Mode]("selinux.mode", "Keeps the mode, now and for the next boot."),
		states.Define[Boolean]("selinux.boolean", "Keeps booleans on or off."),
		states.Define[Module]("selinux.module", "Keeps a module enabled or disabled, and installs or removes it."),
		states.Define[ModuleInstall]("selinux.module_install", "Installs a module from its file, when that has changed."),
		states.Define[ModuleRemove]("selinux.module_remove", "Removes a module."),
		states.Define[FileRulePresent]("selinux.fcontext_policy_present", "Keeps a rule for the labels of files."),
		states.Define[FileRuleAbsent]("selinux.fcontext_policy_absent", "Removes such a rule."),
		states.Define[Applied]("selinux.fcontext_policy_applied", "Gives files the labels that the rules have for them."),
		states.Define[PortRulePresent]("selinux.port_policy_present", "Keeps the type of a port."),
		states.Define[PortRuleAbsent]("selinux.port_policy_absent", "Removes the rule for a port."),
	}
}
