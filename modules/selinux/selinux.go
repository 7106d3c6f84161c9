// Package selinux changes SELinux's mode and its policy: booleans, modules, and the contexts of files and ports.
package selinux

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/sysconf"
)

func Functions() []modules.Definition {
	facts := modules.Telling(modules.Facts, []modules.Definition{
		modules.Define[getEnforceCall]("selinux.getenforce", "Returns the running mode: Enforcing, Permissive or Disabled."),
		modules.Define[getConfigCall]("selinux.getconfig", "Returns the mode for the next boot."),
		modules.Define[listBooleansCall]("selinux.list_sebool", "Describes all booleans."),
		modules.Define[getBooleanCall]("selinux.getsebool", "Describes one boolean."),
		modules.Define[listModulesCall]("selinux.list_semod", "Describes all modules."),
		modules.Define[getModuleCall]("selinux.getsemod", "Describes one module."),
		modules.Define[getFileRuleCall]("selinux.fcontext_get_policy", "Returns the rule for some paths, or nothing."),
		modules.Define[isAppliedCall]("selinux.fcontext_policy_is_applied", "Lists the labels that differ from the rules."),
		modules.Define[getPortRuleCall]("selinux.port_get_policy", "Returns the rule for a port, or nothing."),
		modules.Define[getLabelCall]("file.get_selinux_context", "Returns a file's SELinux label."),
	})
	return slices.Concat(facts, []modules.Definition{
		modules.Define[setEnforceCall]("selinux.setenforce", "Sets the mode, now and for the next boot."),
		modules.Define[setLabelCall]("file.set_selinux_context", "Changes parts of a file's SELinux label, and returns it."),
		modules.Define[setBooleanCall]("selinux.setsebool", "Sets a boolean."),
		modules.Define[setBooleansCall]("selinux.setsebools", "Sets several booleans at once."),
		modules.Define[setModuleCall]("selinux.setsemod", "Enables or disables a module."),
		modules.Define[installCall]("selinux.install_semod", "Installs a module."),
		modules.Define[removeCall]("selinux.remove_semod", "Removes a module."),
		modules.Define[addFileRuleCall]("selinux.fcontext_add_policy", "Adds or changes the rule for a pattern of paths."),
		modules.Define[deleteFileRuleCall]("selinux.fcontext_delete_policy", "Removes such a rule."),
		modules.Define[applyCall]("selinux.fcontext_apply_policy", "Gives files the labels that the rules have for them."),
		modules.Define[addPortRuleCall]("selinux.port_add_policy", "Adds or changes the rule for a port."),
		modules.Define[addPortRuleCall]("selinux.port_modify_policy", "Another name for selinux.port_add_policy."),
		modules.Define[deletePortRuleCall]("selinux.port_delete_policy", "Removes such a rule."),
	})
}

// command keeps the tools from translating their listings.
func command(argv ...string) host.Command {
	return host.Command{Argv: argv, Env: []string{"LC_ALL=C.UTF-8", "LANGUAGE="}}
}

// running returns a change that lets the tool end, since it rebuilds the whole policy.
func running(argv ...string) func(context.Context, host.Host) error {
	return func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, rebuilding(argv...))
		return err
	}
}

// Name is that of a boolean, a module, a type, a user or a role.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	*n = Name(text)
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	if err == nil && text != noLabel && (strings.HasPrefix(text, "-") || strings.Trim(text, allowed) != "") {
		return fmt.Errorf("%q is not a name in an SELinux policy", text)
	}
	return err
}

// Means reports whether the name is that of a listed type, or an alias of it. semanage stores only real names.
func (n Name) Means(ctx context.Context, view host.View, listed string) bool {
	if string(n) == listed {
		return true
	}
	if view.RunMode().IsOffline() {
		return false
	}
	// Only semanage's own library is sure to be there, and Red Hat's release 8 keeps its Python apart.
	python := "/usr/libexec/platform-python"
	if !sysconf.Exists(view, host.Path(python)) {
		python = "/usr/bin/python3"
	}
	const script = "import sys, sepolicy; print(sepolicy.get_real_type_name(sys.argv[1]))"
	actual, err := tool.Ask(ctx, view, command(python, "-I", "-c", script, string(n)))
	return err == nil && actual == listed
}

func succeeded(err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

// ran is the answer of the functions that, in Salt, return what semanage did.
func ran(err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.NewDict().With("retcode", value.Int(0)).With("stdout", value.Str("")).With("stderr", value.Str("")), nil
}
