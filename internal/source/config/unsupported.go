package config

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/value"
)

// checkSupported refuses the settings that would make Salt's results differ from gosalt's.
// others are those that gosalt does not act on.
func checkSupported(settings, others *value.Dict) error {
	var faults diag.List
	for _, entry := range settings.Entries() {
		name := value.Text(entry.Key)
		switch err := refusal(settings, name, entry.Value); {
		case err != nil:
			faults.Add(diag.At(entry.Pos, err))
		case protectionMeant(settings, entry) != "":
			slip := diag.Errorf(entry.Pos, "gosalt does not act on the setting %s", name).Note("did you mean " + protectionMeant(settings, entry) + "?")
			faults.Add(slip.Note("without that a run could do damage, so nothing runs; if you did not, add the comment # gosalt:ignore unknown-key"))
		case strings.Contains(name, "\u00a0"):
			// Such a key would pass for a setting that gosalt has no use for.
			faults.Addf(entry.Pos, "the name of this setting holds a no-break space")
		case name != "vault" && others.Field(name) == nil && strings.Contains(value.Repr(entry.Value), "'sdb://"):
			faults.Addf(entry.Pos, "an sdb:// value in the setting %s is %w", name, args.ErrUnsupported)
		}
	}
	return faults.Err()
}

// protectionMeant returns the setting that holds a run back, and that an entry is a slip for.
func protectionMeant(settings *value.Dict, entry value.Entry) string {
	if entry.Value != value.Bool(true) || finding.Silenced(finding.UnknownKey, entry.Pos) {
		return ""
	}
	for _, name := range []string{"test", "failhard"} {
		if diag.IsSlip(value.Text(entry.Key), name) && settings.Field(name) == nil {
			return name
		}
	}
	return ""
}

// refusal says why gosalt cannot honour one of the settings, or returns nil.
func refusal(settings *value.Dict, name string, given value.Value) error {
	isOn, id := value.Truth(given), value.Text(settings.Field("id"))
	refuseIf := func(matters bool, advice string) error {
		if !matters {
			return nil
		}
		return fmt.Errorf("the setting %s is %w%s", name, args.ErrUnsupported, advice)
	}
	switch name {
	case "master", "file_client":
		return checkMasterless(settings, name, given)
	case "fileserver_backend":
		return checkOnly(name, given, "; copy the files and list them in file_roots", RootsBackend, GitBackend, "git")
	case "master_tops":
		tops, _ := given.(*value.Dict)
		return checkOnly(name, value.Strings(slices.Collect(tops.Names())), "", "reclass", "ext_nodes")
	case "module_executors":
		return checkOnly(name, given, "", "direct_call")
	case "id_function", "minion_id_lowercase", "minion_id_remove_domain":
		return refuseIf(isOn && id == "", "; set id")
	case "minion_id_caching":
		return refuseIf(!isOn && id == "", "; set id")
	case "append_domain":
		return refuseIf(isOn && !strings.HasSuffix(id, value.Text(given)), "; set id to the full name")
	case "fileserver_followsymlinks", "autoload_dynamic_modules":
		return refuseIf(!isOn, " unless it is true")
	case "proxy_host":
		return refuseIf(isOn && !value.Truth(settings.Field("proxy_port")), " without proxy_port")
	case "disable_grains":
		// Salt's other grain modules are for hardware that gosalt does not look at.
		listed, _ := value.Items(given)
		return refuseIf(value.Contains(listed, value.Str("core")), " with core")
	case "pillar":
		return refuseIf(isOn, "; move its keys to a pillar file")
	case "use_master_when_local", "return", "system-environment", "sudo_user", "providers", "fips_mode",
		"disabled_requisites", "global_state_conditions", "lock_saltenv", "snapper_states",
		"pillar_opts", "grains_blacklist", "grains_deep_merge",
		"metadata_server_grains", "iscsi_grains", "fibre_channel_grains", "nvme_grains", "use_yamlloader_old",
		"pillar_roots_override_ext_pillar", "fileserver_ignoresymlinks",
		"extmod_whitelist", "extmod_blacklist",
		"renderer_blacklist", "renderer_whitelist", "cmd_blacklist_glob", "cmd_whitelist_glob", "cython_enable", "enable_zip_modules",
		"render_dirs", "outputter_dirs", "serializers_dirs", "matchers_dirs", "executor_dirs":
		return refuseIf(isOn, "")
	}
	return nil
}

// checkMasterless refuses a minion that takes its states and pillar from a master: its own folders may hold others.
func checkMasterless(settings *value.Dict, name string, given value.Value) error {
	client := settings.Field("file_client")
	// Of the two settings, the one that decides is blamed.
	if value.Text(client) == "local" || name == "master" && client != nil || !value.Truth(given) {
		return nil
	}
	return fmt.Errorf("a master is %w, and with %s: %s Salt would use one; for this node's own files, set file_client: local or give call --local",
		args.ErrUnsupported, name, value.Text(given))
}

// checkOnly refuses a list of plug-ins that has any but the usual ones.
func checkOnly(name string, given value.Value, advice string, usual ...string) error {
	var listed []string
	if !value.Truth(given) {
		return nil
	}
	if err := args.Decode(&listed, given); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if others := slices.DeleteFunc(listed, func(one string) bool { return slices.Contains(usual, one) }); len(others) > 0 {
		return fmt.Errorf("%s in the setting %s is %w%s", others[0], name, args.ErrUnsupported, advice)
	}
	return nil
}
