package config

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// ReadMaster returns the settings of a master: its file master, then master.d/*.conf and whatever they include.
// It also returns those files.
func ReadMaster(fsys afero.Fs, dir string) (*value.Dict, []string, error) {
	reader := minionReader{fsys: fsys, settings: value.NewDict()}
	main := path.Join(dir, "master")
	if isDir, _ := afero.IsDir(fsys, main); isDir {
		return nil, nil, errors.New(main + " is a directory, and not a master's settings")
	}
	if err := reader.read(main, main, "master.d/*.conf"); err != nil {
		return nil, nil, err
	}
	return reader.settings, reader.seen, joinNodegroups(reader.settings)
}

// joinNodegroups makes one mapping of the forms that a master's node groups may have.
func joinNodegroups(settings *value.Dict) error {
	written := settings.Entry(value.Str("nodegroups"))
	groups, err := Repack(written.Value)
	if err != nil {
		return diag.At(written.Pos, err)
	}
	lists, _ := settings.Field("ssh_list_nodegroups").(*value.Dict)
	for _, group := range lists.Entries() {
		var names []string
		if err := args.Decode(&names, group.Value); err != nil {
			return diag.At(group.Pos, err)
		}
		if groups.Get(group.Key) == nil {
			groups.Put(value.Entry{Key: group.Key, Value: value.Str("L@" + strings.Join(names, ",")), Pos: group.Pos})
		}
	}
	settings.Put(value.Entry{Key: value.Str("nodegroups"), Value: groups, Pos: written.Pos})
	return nil
}

// Repack returns a new mapping, for one that may be written as a list of mappings or be missing.
func Repack(given value.Value) (*value.Dict, error) {
	var parts []*value.Dict
	if !value.IsNone(given) {
		if err := args.Decode(&parts, given); err != nil {
			return nil, err
		}
	}
	joined := value.NewDict()
	for _, part := range parts {
		for _, entry := range part.Entries() {
			joined.Put(entry)
		}
	}
	return joined, nil
}

// ForMinions reports whether a master's setting bears on a node's run. The others describe the master itself.
func ForMinions(name string) bool {
	return slices.Contains([]string{
		"saltenv", "environment", "state_top", "state_top_saltenv", "top_file_merging_strategy", "default_top", "env_order",
		"pillarenv", "pillarenv_from_saltenv", "pillar_source_merging_strategy", "pillar_merge_lists", "pillar_raise_on_missing",
		"nodegroups", "renderer", "jinja_env", "jinja_sls_env", "jinja_trim_blocks", "jinja_lstrip_blocks", "allow_undefined",
		"test", "failhard", "state_auto_order", "use_superseded",
	}, name)
}

// FindsSources reports whether a setting locates states, pillar or keys, which under a controller is its business alone.
func FindsSources(name string) bool {
	return strings.HasPrefix(name, "gitfs_") || strings.HasPrefix(name, "git_pillar_") || slices.Contains([]string{
		"id", "file_roots", "pillar_roots", "module_dirs", "ext_pillar", "reclass", "gpg_keydir", "age_key_file", "mine_file", "simulate",
		"pillar_dirs", "extension_modules", "validate", "age_recipients_file", "fileserver_backend", "file_ignore_glob", "file_ignore_regex",
	}, name)
}

// UnderMinion returns a controller's settings laid over those of the minion in dir, as a master's would be.
func UnderMinion(fsys afero.Fs, dir string, given *value.Dict) (*value.Dict, error) {
	own, err := ReadMinion(fsys, dir)
	if err != nil {
		return nil, err
	}
	if err := checkKnown(own, given); err != nil {
		return nil, err
	}
	// The name and the sources come from the controller, and nothing is returned to a master.
	connection := []string{
		"master", "file_client", "master_tops", "return", "root_dir", "use_master_when_local", "pillar_opts",
		"id_function", "append_domain", "minion_id_caching", "minion_id_lowercase", "minion_id_remove_domain",
	}
	for _, name := range slices.Collect(own.Names()) {
		if FindsSources(name) || slices.Contains(connection, name) {
			own.Delete(value.Str(name))
		}
	}
	value.Update(own, value.DeepCopy(given), false)
	return own, nil
}

// checkKnown refuses a minion's settings that the controller would have had to know.
func checkKnown(own, given *value.Dict) error {
	const advice = "add it to the node's minion_opts in the roster"
	names := []string{"pillarenv"}
	if value.Truth(own.Field("pillarenv_from_saltenv")) || value.Truth(given.Field("pillarenv_from_saltenv")) {
		names = append(names, "saltenv", "environment", "pillarenv_from_saltenv")
	}
	for _, name := range names {
		if entry := own.Entry(value.Str(name)); value.Truth(entry.Value) && given.Field(name) == nil {
			return diag.Errorf(entry.Pos, "the setting %s chooses the pillar, which the controller has rendered without it", name).Note(advice)
		}
	}
	mine := own.Entry(value.Str("mine_functions"))
	if mine.Value != nil && given.Field("mine_functions") == nil && strings.Contains(value.Repr(mine.Value), "allow_tgt") {
		return diag.Errorf(mine.Pos, "only the controller can enforce the allow_tgt of these mine_functions").Note(advice)
	}
	return nil
}
