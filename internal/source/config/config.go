// Package config reads Salt's minion settings, which gosalt.yml shares.
package config

import (
	"cmp"
	"os"
	"path"
	"path/filepath"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Config holds the settings that gosalt acts on.
type Config struct {
	ID      string    `salt:"id" doc:"The node's name; by default the host's."`
	RootDir host.Path `salt:"root_dir" default:"/" doc:"The directory below which gosalt keeps var/lib/gosalt and var/cache/gosalt."`

	FileRoots   *value.Dict `salt:"file_roots" doc:"The directories of each environment that hold SLS files and salt:// sources."`
	PillarRoots *value.Dict `salt:"pillar_roots" doc:"The directories of each environment that hold pillar SLS files."`
	ModuleDirs  []string    `salt:"module_dirs" doc:"Further directories with execution modules in Python."`
	StatesDirs  []string    `salt:"states_dirs" doc:"Further directories with state modules in Python."`
	GrainsDirs  []string    `salt:"grains_dirs" doc:"Further directories with grain modules in Python."`

	Saltenv          string   `salt:"saltenv|environment" doc:"The only environment to take states from."`
	StateTop         string   `salt:"state_top" default:"top.sls" doc:"The name of the top file."`
	StateTopSaltenv  string   `salt:"state_top_saltenv" doc:"The only environment whose top file is read."`
	TopMergeStrategy string   `salt:"top_file_merging_strategy" default:"merge" doc:"How the top files of several environments combine: merge, same or merge_all."`
	DefaultTop       string   `salt:"default_top" default:"base" doc:"Under the strategy same, the top file of an environment that has none."`
	EnvOrder         []string `salt:"env_order" doc:"The order in which top files are read, and in which the environments of the pillar merge."`

	Pillarenv            string        `salt:"pillarenv" doc:"The only environment to take pillar from."`
	PillarenvFromSaltenv bool          `salt:"pillarenv_from_saltenv" doc:"Use saltenv as pillarenv."`
	PillarMergeStrategy  string        `salt:"pillar_source_merging_strategy" default:"smart" doc:"How pillar files merge: smart, recurse, overwrite or none."`
	PillarMergeLists     bool          `salt:"pillar_merge_lists" doc:"Join lists when pillar files merge."`
	IncludesOverrideSLS  bool          `salt:"pillar_includes_override_sls" doc:"Let an included pillar file win over the one that includes it."`
	PillarRaiseOnMissing bool          `salt:"pillar_raise_on_missing" doc:"Make pillar.get fail on a missing key without a default."`
	ExtPillar            []*value.Dict `salt:"ext_pillar" doc:"External pillars, in order: reclass, git, stack, file_tree, cmd_json, cmd_yaml, nodegroups, gpg, vault, or one of the tree's _pillar."`
	ExtPillarFirst       bool          `salt:"ext_pillar_first" doc:"Load external pillars before pillar files, which then win."`

	GPGKeydir  string `salt:"gpg_keydir" doc:"The home directory of gpg, for PGP secrets; by default gpgkeys in Salt's configuration directory."`
	AgeKeyFile string `salt:"age_key_file" doc:"The identities that open age secrets; by default /etc/gosalt/age.key."`

	AgeRecipientsFile string      `salt:"age_recipients_file" default:"recipients.txt" doc:"The public keys that gosalt secret encrypts for, one to a line."`
	Vault             value.Value `salt:"vault" doc:"How to reach Vault, as in Salt: url, auth and policies. No other node is sent it."`

	Grains     *value.Dict `salt:"grains" doc:"Static grains, which override the detected ones."`
	FQDNs      bool        `salt:"enable_fqdns_grains" default:"true" doc:"Set to false to leave the grain fqdns empty, and spare its DNS queries."`
	Nodegroups *value.Dict `salt:"nodegroups" doc:"Named compound targets."`
	MineFile   string      `salt:"mine_file" doc:"The YAML or JSON file that answers mine.get for other nodes; by default mine.yml beside the settings."`
	Simulate   *value.Dict `salt:"simulate" doc:"What simulated nodes have: os, grains, packages, files, mine, commands, and named profiles of the same."`
	Validate   *value.Dict `salt:"validate" doc:"The severity that validate gives findings, under codes and paths: error, warning or ignore."`

	Renderer       string      `salt:"renderer" default:"jinja|yaml" doc:"The pipeline for files without a #! line."`
	JinjaEnv       *value.Dict `salt:"jinja_env" doc:"Jinja's options for file templates."`
	JinjaSLSEnv    *value.Dict `salt:"jinja_sls_env" doc:"Jinja's options for SLS files."`
	TrimBlocks     bool        `salt:"jinja_trim_blocks" doc:"Set Jinja's trim_blocks for both."`
	LstripBlocks   bool        `salt:"jinja_lstrip_blocks" doc:"Set Jinja's lstrip_blocks for both."`
	AllowUndefined bool        `salt:"allow_undefined" doc:"Print an undefined variable as nothing."`

	Test           bool     `salt:"test" doc:"Make every run a dry run unless test=False is given."`
	Failhard       bool     `salt:"failhard" doc:"End a run at its first failure."`
	StateAutoOrder bool     `salt:"state_auto_order" default:"true" doc:"Run states in the order written."`
	MaxParallel    int      `salt:"state_max_parallel" doc:"The most states with parallel: true that run at once; 0 is no limit."`
	UseSuperseded  []string `salt:"use_superseded" doc:"Accepted for module.run, whose two syntaxes both always work."`

	MasterTops   *value.Dict `salt:"master_tops" doc:"What names a node's states beside the top file: reclass, or ext_nodes with a command."`
	MinionConfig bool        `salt:"minion_config" doc:"Under --on, also read the node's own /etc/salt/minion. It is true for a node with an accepted key."`

	Fileserver
	Disabled
	Network
	Extensions

	// Others holds the keys that no field takes, which templates may still read.
	Others *value.Dict `salt:"others,extra"`

	// Opts is every setting as written, with Salt's defaults: the variable opts of templates.
	Opts *value.Dict
	// CallFlags make `gosalt call` find the same settings and sources. They are nil where no flags can.
	CallFlags []string
	// IsProject marks settings that `gosalt call` has taken from a project, and not from a minion's folder.
	IsProject bool
	// Mock lets a run judge requisites and call no state.
	Mock bool
	// More, if set, is asked for a key that Opts lacks.
	More Asker
	// Dir is the folder that the settings came from.
	Dir string
}

// Asker fetches a setting that is kept elsewhere, or returns nil.
type Asker func(name string) value.Value

// Recall returns the start of a command line that calls a function on this node.
func (c *Config) Recall() []string {
	program, _ := os.Executable() // without /proc, the PATH is left
	return append([]string{cmp.Or(program, "gosalt"), "call"}, c.CallFlags...)
}

// HighstateHasApplications reports whether state.apply without an SLS adds the node's applications to its top file.
func (c *Config) HighstateHasApplications() bool {
	return c.IsProject || c.MasterTops.Len() > 0
}

// StateDir is where the journal lives.
func (c *Config) StateDir() host.Path { return c.RootDir.Join("var/lib/gosalt") }

// MinePath is the file that holds other nodes' mine.
func (c *Config) MinePath() string { return c.Beside(cmp.Or(c.MineFile, "mine.yml")) }

// SaltDir is where Salt keeps its configuration.
const SaltDir = "/etc/salt"

// GPGDir is gpg's home folder.
func (c *Config) GPGDir() string { return c.Locate(cmp.Or(c.GPGKeydir, SaltDir+"/gpgkeys")) }

// AgeKey is the file of age identities.
func (c *Config) AgeKey() string { return c.Locate(cmp.Or(c.AgeKeyFile, "/etc/gosalt/age.key")) }

// Locate returns the absolute path of a setting's file, which may be relative to the settings.
func (c *Config) Locate(file string) string {
	absolute, _ := filepath.Abs(c.Beside(file)) // without a current folder, the settings were not found either
	return absolute
}

// Beside takes a setting's path to be relative to the settings.
func (c *Config) Beside(file string) string {
	if path.IsAbs(file) {
		return file
	}
	return path.Join(c.Dir, file)
}

// CacheDir is where verified downloads are kept.
func (c *Config) CacheDir() host.Path { return c.RootDir.Join("var/cache/gosalt") }

// InProjectFile reports whether a setting is written in a project's gosalt.yml, and not in a minion's files.
func (c *Config) InProjectFile(key value.Value) bool {
	pos := c.Opts.Entry(key).Pos
	return pos.Known() && path.Base(pos.Source.Name) == "gosalt.yml"
}

// MachineKeys names the settings that are no business of other nodes: those that gosalt does not act on.
// They are often passwords, such as mysql.pass.
func (c *Config) MachineKeys() (keys []value.Value) {
	for _, entry := range c.Others.Entries() {
		switch value.Text(entry.Key) {
		case "mine_functions", "backup_mode", "hosts.file": // execution functions read these
		default:
			keys = append(keys, entry.Key)
		}
	}
	return keys
}
