package npm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

// Project is where packages go: a folder, or else a user's global place.
type Project struct {
	Dir            host.Path
	User, Registry string
	Env            []string
}

// Package is an installed one. Only a simulation has one without a version.
type Package struct {
	Version string `json:"version,omitempty"`
	// From is the URL that it came from, where npm tells that.
	From string `json:"from,omitempty"`
}

const userMark = "global, of "

// Packages are the project's own, without what they depend on.
func (p Project) Packages() record.Kind[Package] {
	place := string(p.Dir)
	if prefix := p.prefix(); place == "" && prefix != "" {
		place = prefixMark + prefix
	} else if place == "" && p.User != "" && p.User != "root" {
		place = userMark + p.User
	}
	return record.Kind[Package]{Name: "npm package", Place: place, List: p.list}
}

const prefixMark = "global, below "

// prefix is the global place, if the variables move it.
func (p Project) prefix() string {
	upper, _ := host.Variable(p.Env, "NPM_CONFIG_PREFIX")
	lower, _ := host.Variable(p.Env, "npm_config_prefix")
	return cmp.Or(lower, upper)
}

// ProjectAt reads the Place of Packages.
func ProjectAt(place string) Project {
	if user, found := strings.CutPrefix(place, userMark); found {
		return Project{User: user}
	}
	if prefix, found := strings.CutPrefix(place, prefixMark); found {
		return Project{Env: []string{"npm_config_prefix=" + prefix}}
	}
	return Project{Dir: host.Path(place)}
}

// command passes the registry as a variable, since its URL may hold a password.
func (p Project) command(words ...string) host.Command {
	command := host.Command{
		Argv: slices.Concat([]string{"npm"}, words, []string{"--json"}), Dir: cmp.Or(p.Dir, "/"), User: p.User,
		Env: append([]string{"npm_config_update_notifier=false", "npm_config_audit=false"}, p.Env...),
	}
	if p.Dir == "" {
		command.Argv = append(command.Argv, "--global")
	}
	if p.Registry != "" {
		command.Env = append(command.Env, "npm_config_registry="+p.Registry)
	}
	return hideLogins(command)
}

// confined returns the option that keeps npm from taking a project further up. It is only for questions, since npm
// then misses the machine's npmrc, and the registry in it.
func (p Project) confined() []string {
	if p.Dir == "" {
		return nil
	}
	return []string{"--prefix=" + string(p.Dir)}
}

// workspaceRoot returns the nearest project above that has workspaces, or "". If the directory is one of
// them, npm installs into that project.
func (p Project) workspaceRoot(view host.View) host.Path {
	if p.Dir == "" || !sysconf.Exists(view, p.Dir.Join("package.json")) {
		return ""
	}
	dir, err := view.Resolve(p.Dir)
	for err == nil && dir != "/" {
		dir = dir.Dir()
		if manifestIn(view, dir).Workspaces != nil {
			return dir
		}
	}
	return ""
}

// isUnmarked reports whether npm would pass the directory over.
func (p Project) isUnmarked(view host.View) bool {
	has := func(name string) bool { return sysconf.Exists(view, p.Dir.Join(name)) }
	return p.Dir != "" && has(".") && !has("package.json") && !has("node_modules")
}

// mark makes the directory a project of its own.
func (p Project) mark(h host.Host) error {
	if !p.isUnmarked(h) {
		return nil
	}
	var owner host.Attrs
	if p.User != "" {
		account, err := h.User(p.User)
		if err != nil {
			return err
		}
		owner = host.Attrs{UID: &account.UID, GID: &account.GID}
	}
	return h.PutDir(p.Dir.Join("node_modules"), owner)
}

// ask keeps npm from writing its log.
func (p Project) ask(ctx context.Context, view host.View, words ...string) (string, error) {
	if p.Dir != "" {
		if err := host.CheckLinks(view, p.Dir); err != nil {
			return "", err
		}
	}
	command := p.command(words...)
	command.Env = append(command.Env, "npm_config_logs_max=0")
	said, err := tool.Ask(ctx, view, command)
	if errors.Is(err, fs.ErrNotExist) && p.isForeseen(view) {
		return "", errForeseen
	}
	return said, err
}

var errForeseen = fmt.Errorf("npm cannot see what an earlier state of a dry run makes, so %w", host.ErrDeferred)

// isForeseen reports whether a preview has all that npm needs to start.
func (p Project) isForeseen(view host.View) bool {
	_, noDir := view.Stat(cmp.Or(p.Dir, "/"))
	_, noUser := view.User(cmp.Or(p.User, "root"))
	_, hasProgram := host.Which(view, "npm")
	return view.RunMode().IsPreview() && noDir == nil && noUser == nil && hasProgram
}

// answer skips what scripts, and some versions of npm, print before the JSON.
func answer(said string) (*value.Dict, error) {
	start := strings.LastIndex("\n"+said, "\n{")
	data, _ := pyjson.Load(&diag.Source{Text: said[max(start, 0):]}) // the cause would add nothing
	if mapping, ok := data.(*value.Dict); ok {
		return mapping, nil
	}
	return nil, errors.New("npm did not answer in JSON")
}

const lacksFile = `"code": "ENOENT"`

// dependencies passes over npm's complaints: a package is missing or extraneous, or the folder is yet to be made.
func (p Project) dependencies(ctx context.Context, view host.View, words ...string) (*value.Dict, error) {
	mayBeWorkspace := p.workspaceRoot(view) != ""
	if !mayBeWorkspace {
		words = append(words, p.confined()...)
	}
	said, err := p.ask(ctx, view, append([]string{"ls"}, words...)...)
	if tool.Said(err, lacksFile) || errors.Is(err, errForeseen) && p.Dir != "" {
		return value.NewDict(), nil
	}
	if err != nil && !tool.Exited(err, 1) {
		return nil, err
	}
	listing, unreadable := answer(said)
	if unreadable != nil || listing.Field("error") != nil && !tool.Said(err, "ELSPROBLEMS") {
		return nil, cmp.Or(err, unreadable)
	}
	found, _ := listing.Field("dependencies").(*value.Dict)
	if !mayBeWorkspace {
		return found.Copy(), nil
	}
	// npm lists a workspace as a package of the project above.
	if own := cmp.Or(manifestIn(view, p.Dir).Name, p.Dir.Base()); listing.Field("name") != value.Str(own) {
		workspace, _ := found.Field(own).(*value.Dict)
		found, _ = workspace.Field("dependencies").(*value.Dict)
	}
	return found.Copy(), nil
}

func (p Project) list(ctx context.Context, env *minion.Env) (map[string]Package, error) {
	found, err := p.dependencies(ctx, env.View(), "--depth=0")
	all := map[string]Package{}
	for name, item := range found.All() {
		details, _ := item.(*value.Dict)
		from, _ := details.Field("resolved").(value.Str)
		if version, isInstalled := details.Field("version").(value.Str); isInstalled {
			all[value.Text(name)] = Package{Version: string(version), From: string(from)}
		}
	}
	return all, err
}

func installing(specs []Spec) []string {
	words := []string{"install"}
	for _, spec := range specs {
		words = append(words, string(spec))
	}
	return words
}

// Install returns npm's account. Without specs, it follows the folder's package.json.
func (p Project) Install(ctx context.Context, h host.Host, specs []Spec) (*value.Dict, error) {
	p.keep(ctx, h)
	if err := p.mark(h); err != nil {
		return nil, err
	}
	said, err := tool.Run(ctx, h, p.command(installing(specs)...))
	if err != nil {
		return nil, err
	}
	return answer(said)
}

// Rehearse returns what Install would.
func (p Project) Rehearse(ctx context.Context, view host.View, specs []Spec) (*value.Dict, error) {
	words := append(installing(specs), "--dry-run", "--ignore-scripts")
	if p.isUnmarked(view) {
		words = append(words, p.confined()...)
	}
	said, err := p.ask(ctx, view, words...)
	if tool.Said(err, lacksFile) && view.RunMode().IsPreview() {
		return nil, errForeseen
	}
	if err != nil {
		return nil, err
	}
	return answer(said)
}

// HasChanges reads an account, whose entries are counts or, before npm 7, lists.
func HasChanges(account *value.Dict) bool {
	return slices.ContainsFunc([]string{"added", "removed", "changed", "updated", "moved"}, func(key string) bool {
		return value.Truth(value.OrNone(account.Field(key)))
	})
}

func (p Project) Uninstall(ctx context.Context, h host.Host, name string) error {
	if name == "" {
		return errors.New("a package is removed by its name, not by a path or URL")
	}
	p.keep(ctx, h)
	if err := p.mark(h); err != nil {
		return err
	}
	return p.Packages().Become(ctx, h, map[string]*Package{name: nil}, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, p.command("uninstall", name))
		return err
	})
}

// tagged asks the registry which version a tag such as latest stands for.
func (p Project) tagged(ctx context.Context, view host.View, spec Spec) (string, error) {
	p.Dir = cmp.Or(p.Dir, "/") // npm view refuses --global
	said, err := p.ask(ctx, view, "view", string(spec), "version")
	if err == nil && said == "" {
		err = fmt.Errorf("the registry has no %s", spec)
	}
	return strings.Trim(said, `"`), err
}

// keep prepares gosalt undo. Global packages share their folders with other programs.
func (p Project) keep(ctx context.Context, h host.Host) {
	if p.Dir == "" {
		host.KeepLost(ctx, h, host.Thing{Kind: "global packages of", Name: "npm"}, "only those of a project are kept")
		return
	}
	parts := []string{"node_modules", "package.json", "package-lock.json", "npm-shrinkwrap.json"}
	host.KeepWhole(ctx, h, p.Dir, parts...)
	if root := p.workspaceRoot(h); root != "" {
		host.KeepWhole(ctx, h, root, parts...)
	}
}
