package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// ReadMapping reads a YAML file that holds a mapping. One that is missing or empty holds nothing.
func ReadMapping(fsys afero.Fs, file, name string) (*value.Dict, error) {
	source, err := diag.ReadSource(fsys, file, name)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	}
	if err != nil {
		return nil, err
	}
	return ParseMapping(source)
}

// ParseMapping reads YAML that holds a mapping, or nothing.
func ParseMapping(source *diag.Source) (*value.Dict, error) {
	data, err := pyyaml.Load(source, pyyaml.Salt)
	if mapping, ok := data.(*value.Dict); ok || err != nil {
		return mapping, err
	}
	if !value.IsNone(data) {
		return nil, diag.Errorf(source.At(1), "expected a mapping of keys to values, but found a %s", data.Type())
	}
	return value.NewDict(), nil
}

// ReadMinion returns the settings of a Salt configuration folder: its file minion, then minion.d/*.conf
// and whatever they include.
func ReadMinion(fsys afero.Fs, dir string) (*value.Dict, error) {
	reader := minionReader{fsys: fsys, settings: value.NewDict()}
	main := path.Join(dir, "minion")
	if err := reader.read(main, main, "minion.d/*.conf"); err != nil {
		return nil, err
	}
	// A minion needs no setting to use the master named salt, whose key then gives it away.
	if known, _ := afero.Exists(fsys, path.Join(dir, "pki/minion/minion_master.pub")); known && reader.settings.Field("master") == nil {
		reader.settings.With("master", value.Str("salt"))
	}
	return reader.settings, nil
}

type minionReader struct {
	fsys     afero.Fs
	settings *value.Dict
	seen     []string
}

func (r *minionReader) read(file, main string, defaultInclude ...string) error {
	if slices.Contains(r.seen, file) {
		return nil
	}
	r.seen = append(r.seen, file)
	settings, err := ReadMapping(r.fsys, file, file)
	if err != nil {
		return err
	}
	var includes struct {
		Default []string `salt:"default_include"`
		Further []string `salt:"include"`
	}
	includes.Default = defaultInclude
	if err := args.Pick(&includes, settings); err != nil {
		return err
	}
	value.Update(r.settings, settings, false)
	for _, glob := range slices.Concat(includes.Default, includes.Further) {
		if !path.IsAbs(glob) {
			glob = path.Join(path.Dir(main), glob)
		}
		files, err := afero.Glob(r.fsys, glob)
		if err != nil {
			return fmt.Errorf("%s: include %s: %w", file, glob, err)
		}
		for _, included := range files {
			if err := r.read(included, main); err != nil {
				return err
			}
		}
	}
	return nil
}

// New checks settings, which came from the folder dir.
func New(settings *value.Dict, dir string) (*Config, error) {
	config := &Config{Dir: dir}
	var faults diag.List
	faults.Add(args.Bind(config, value.Args{Keywords: settings}))
	faults.Add(checkSupported(settings, config.Others))
	if err := faults.Err(); err != nil {
		return nil, err
	}
	config.Opts = config.defaultOpts()
	for _, entry := range settings.Entries() {
		config.Opts.Put(entry)
	}
	return config, nil
}

// defaultOpts holds those of Salt's defaults that formulas read.
func (c *Config) defaultOpts() *value.Dict {
	return value.NewDict().
		With("__cli", value.Str("salt-call")).With("__role", value.Str("minion")).
		With("file_client", value.Str("local")).With("master", value.Str("salt")).With("master_type", value.Str("str")).
		With("root_dir", value.Str(c.RootDir)).With("cachedir", value.Str(c.CacheDir())).
		With("config_dir", value.Str(c.Dir)).With("conf_file", value.Str(path.Join(c.Dir, "minion"))).
		With("saltenv", value.None).With("pillarenv", value.None).With("test", value.Bool(false)).
		With("renderer", value.Str(c.Renderer)).With("hash_type", value.Str("sha256")).With("user", value.Str("root")).
		With("failhard", value.Bool(false)).With("state_top", value.Str(c.StateTop)).With("nodegroups", value.NewDict())
}

// ForNode returns a copy for one run on the named node, which may change its Opts.
func (c *Config) ForNode(id string) *Config {
	clone := *c
	clone.ID = id
	clone.Opts = value.DeepCopy(c.Opts).With("id", value.Str(id))
	if c.More != nil {
		clone.Opts = value.NewLazyDict(&askingOpts{known: clone.Opts, more: c.More}).With("id", value.Str(id))
	}
	return &clone
}

// askingOpts is a value.Filler whose further settings can be read by name, and are in no listing.
type askingOpts struct {
	known *value.Dict
	more  Asker
}

func (a *askingOpts) Fill(name string) []value.Entry {
	key := value.Str(name)
	if entry := a.known.Entry(key); entry.Value != nil {
		a.known.Delete(key)
		return []value.Entry{entry}
	}
	if found := a.more(name); found != nil {
		return []value.Entry{{Key: key, Value: found}}
	}
	return nil
}

func (a *askingOpts) FillAll() []value.Entry { return a.known.Entries() }
