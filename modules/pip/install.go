package pip

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
)

// Sources holds the arguments that say where packages come from.
type Sources struct {
	IndexURL      string       `salt:"index_url" doc:"The index to use."`
	ExtraIndexURL []string     `salt:"extra_index_url" doc:"Further indexes."`
	NoIndex       bool         `salt:"no_index" doc:"Use no index."`
	FindLinks     cmd.Keywords `salt:"find_links" doc:"Directories or pages that hold packages."`
	PreReleases   bool         `salt:"pre_releases" doc:"Also take versions that are not final."`
	NoBinary      cmd.Keywords `salt:"no_binary" doc:"The packages to build from source, or :all:."`
	NoUseWheel    bool         `salt:"no_use_wheel" doc:"Build all of them from source."`
	Proxy         string       `salt:"proxy" doc:"The proxy's URL."`
	Timeout       string       `salt:"timeout" doc:"The seconds to wait for a server."`
	Cert          string       `salt:"cert" doc:"A file of the authorities to trust."`
	TrustedHost   []string     `salt:"trusted_host" doc:"Hosts to use without valid TLS."`
	Log           string       `salt:"log" doc:"A file for pip's full log."`

	_ args.Inert `salt:"use_wheel"`
}

// environ passes the settings as variables, since unlike arguments other users cannot read a password there.
func (s Sources) environ() (pairs []string) {
	if s.NoUseWheel {
		s.NoBinary = []string{":all:"}
	}
	for _, setting := range [...][2]string{
		{"INDEX_URL", s.IndexURL}, {"EXTRA_INDEX_URL", spaced(s.ExtraIndexURL)}, {"NO_INDEX", flag(s.NoIndex, "1")},
		{"FIND_LINKS", spaced(s.FindLinks)}, {"PRE", flag(s.PreReleases, "1")}, {"NO_BINARY", strings.Join(s.NoBinary, ",")},
		{"PROXY", s.Proxy}, {"TIMEOUT", s.Timeout}, {"CERT", s.Cert}, {"TRUSTED_HOST", spaced(s.TrustedHost)}, {"LOG", s.Log},
	} {
		if setting[1] != "" {
			pairs = append(pairs, "PIP_"+setting[0]+"="+setting[1])
		}
	}
	return pairs
}

// spaced joins locations for a variable that pip splits at spaces.
func spaced(locations []string) string {
	locations = slices.Clone(locations)
	for i, location := range locations {
		if strings.HasPrefix(location, "/") && strings.Contains(location, " ") {
			location = "file://" + location
		}
		locations[i] = strings.ReplaceAll(location, " ", "%20")
	}
	return strings.Join(locations, " ")
}

func flag(on bool, text string) string {
	if on {
		return text
	}
	return ""
}

// Installation holds the arguments of pip install.
type Installation struct {
	Selection
	Sources
	Editable        Requirements `salt:"editable" doc:"Directories or repositories to install in place."`
	Target          host.Path    `salt:"target" doc:"The directory to install into, in place of the environment."`
	Source          string       `salt:"source" doc:"The directory to check editable repositories out into."`
	Upgrade         bool         `salt:"upgrade" doc:"Take the newest versions that are allowed."`
	ForceReinstall  bool         `salt:"force_reinstall" doc:"Install again what is installed."`
	IgnoreInstalled bool         `salt:"ignore_installed" doc:"Write over what is installed, without removing it first."`
	ExistsAction    string       `salt:"exists_action" doc:"What to do with a checkout that is in the way: s, i, w or b, as pip has them."`
	NoDeps          bool         `salt:"no_deps" doc:"Leave dependencies out."`
	NoCacheDir      bool         `salt:"no_cache_dir" doc:"Use no cache."`
	CacheDir        string       `salt:"cache_dir" doc:"The directory of pip's cache."`
	GlobalOptions   []string     `salt:"global_options" doc:"Options for a package's setup.py."`
	InstallOptions  []string     `salt:"install_options" doc:"Options for its install command, which only a pip before 23.1 takes."`
	ExtraArgs       Words        `salt:"extra_args" doc:"Further words for pip; a mapping gives an option and its value."`

	// pip has dropped these.
	_ args.Unsupported `salt:"mirrors|build|download|download_cache|no_install|no_download|allow_all_external|allow_external|allow_unverified|process_dependency_links|repo"`
	// Salt hands these to cmd.run_all.
	_ args.Unsupported `salt:"clean_env|prepend_path|success_retcodes|success_stdout|success_stderr|stdin|bg"`
	_ args.Inert       `salt:"disable_version_check"`
}

// Words are arguments for pip.
type Words []string

func (w *Words) DecodeArg(given value.Value) error {
	var items []value.Value
	err := args.Decode(&items, given)
	for _, item := range items {
		options, ok := item.(*value.Dict)
		if !ok {
			*w = append(*w, value.Text(item))
		}
		for option, text := range options.All() {
			*w = append(*w, value.Text(option), value.Text(text))
		}
	}
	return err
}

func (i Installation) words() []string {
	words := []string{"install", flag(i.Upgrade, "--upgrade"), flag(i.ForceReinstall, "--force-reinstall"),
		flag(i.IgnoreInstalled, "--ignore-installed"), flag(i.NoDeps, "--no-deps"), flag(i.NoCacheDir, "--no-cache-dir")}
	add := func(option string, values ...string) {
		for _, text := range values {
			words = append(words, flag(text != "", option+"="+text))
		}
	}
	add("--target", string(i.Target))
	add("--src", i.Source)
	add("--exists-action", i.ExistsAction)
	add("--cache-dir", i.CacheDir)
	add("--global-option", i.GlobalOptions...)
	add("--install-option", i.InstallOptions...)
	return append(slices.DeleteFunc(words, func(word string) bool { return word == "" }), i.ExtraArgs...)
}

// Place is that of the environment, or the target.
func (i Installation) Place(view host.View) (string, error) {
	if i.Target != "" {
		return string(i.Target), nil
	}
	return i.Environment.Place(view)
}

// Installed lists the packages of the place that is installed into.
func (i Installation) Installed(ctx context.Context, env *minion.Env, view host.View) (Installed, error) {
	if i.Target != "" {
		return installedIn(ctx, env, view, string(i.Target), []host.Path{i.Target})
	}
	return i.Environment.Installed(ctx, env, view)
}

// Needed reports whether pip might have anything to do.
func (i Installation) Needed(ctx context.Context, env *minion.Env, installed Installed) (bool, error) {
	wanted, err := i.All(ctx, env)
	unmet := slices.ContainsFunc(wanted, func(r Requirement) bool { return !i.Meets(env.View(), r, installed) })
	return unmet || i.Editable != nil || len(wanted) > 0 && (i.Upgrade || i.ForceReinstall || i.IgnoreInstalled), err
}

func (i Installation) install(ctx context.Context, env *minion.Env, h host.Host, start starter) error {
	var editable strings.Builder
	for _, project := range i.Editable {
		if !strings.Contains(string(project), "://") {
			i.ExtraArgs = append(slices.Clip(i.ExtraArgs), "--editable="+string(project))
		} else {
			editable.WriteString("-e " + string(project) + "\n")
		}
	}
	return i.run(ctx, env, h, i.Sources, i.words(), editable.String(), start)
}
