package pkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// askDatabase runs dpkg-query or rpm, which fail with status 1 for a name that they do not know.
func askDatabase(ctx context.Context, view host.View, argv ...string) (answer string, complete bool, err error) {
	answer, err = tool.Ask(ctx, view, host.Command{Argv: argv, Env: []string{"LC_ALL=C.UTF-8"}})
	if _, failed := errors.AsType[tool.Failure](err); failed || errors.Is(err, tool.ErrGuessed) {
		return answer, false, nil
	}
	return answer, true, err
}

type Owner struct {
	Paths []host.Path      `salt:"paths,rest" doc:"The files."`
	_     args.Unsupported `salt:"root"`
}

func (f Owner) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	owners := value.NewDict()
	var last value.Value = value.Str("")
	for _, path := range f.Paths {
		name, err := ownerOf(ctx, h, path)
		if err != nil {
			return nil, err
		}
		last = value.Str(name)
		owners.With(string(path), last)
	}
	if owners.Len() <= 1 {
		return last, nil
	}
	return owners, nil
}

type Which struct {
	Path host.Path `salt:"path,required" doc:"The file."`
}

func (f Which) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return Owner{Paths: []host.Path{f.Path}}.Call(ctx, env, h)
}

// ownerOf joins with commas the packages that share a folder.
func ownerOf(ctx context.Context, view host.View, path host.Path) (string, error) {
	manager, err := view.PackageManager()
	if err != nil {
		return "", err
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(string(path))
	argv := []string{"dpkg-query", "--search", literal}
	if manager.IsRPM() {
		argv = []string{"rpm", "--query", "--file", `--queryformat=%{NAME}\n`, string(path)}
	}
	answer, found, err := askDatabase(ctx, view, argv...)
	if !found {
		return "", err
	}
	var names []string
	for line := range strings.Lines(answer) {
		owners, _, _ := strings.Cut(strings.TrimSpace(line), ": ")
		for owner := range strings.SplitSeq(owners, ", ") {
			if name, _, _ := strings.Cut(owner, ":"); !strings.Contains(name, " ") { // which a diversion has
				names = append(names, name)
			}
		}
	}
	return strings.Join(slices.Compact(names), ", "), err
}

// The fields of a package, as NAME=FORMAT. Control characters part them, as a description has line breaks.
const (
	dpkgFields = "name=${Package} status=${db:Status-Status} version=${Version} revision=${binary:Revision} " +
		"arch=${Architecture} packager=${Maintainer} summary=${binary:Summary} source=${source:Package} group=${Section} " +
		"vendor=${Origin} url=${Homepage} install_date_time_t=${db-fsys:Last-Modified} description=${Description}"
	rpmFields = "name=%{NAME} version=%{VERSION} release=%{RELEASE} epoch=%{EPOCH} edition=%{EVR} arch=%{ARCH} " +
		"packager=%{PACKAGER} summary=%{SUMMARY} source=%{SOURCERPM} group=%{GROUP} vendor=%{VENDOR} url=%{URL} " +
		"license=%{LICENSE} size=%{LONGSIZE} build_host=%{BUILDHOST} build_date_time_t=%{BUILDTIME} " +
		"install_date_time_t=%{INSTALLTIME} description=%{DESCRIPTION}"
	fieldEnd   = "\x1f"
	packageEnd = "\x1e"
)

type InfoInstalled struct {
	Names       []string         `salt:"names,rest" doc:"The packages. By default, all."`
	Only        string           `salt:"attr" doc:"The fields to return, with commas."`
	AllVersions bool             `salt:"all_versions" doc:"Return a list for each package, with an item for each version."`
	FailHard    bool             `salt:"failhard" default:"true" doc:"apt: set to false to leave out a package that is unknown."`
	_           args.Inert       `salt:"errors"`
	_           args.Unsupported `salt:"root"`
}

func (f InfoInstalled) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	manager, err := h.PackageManager()
	if err != nil {
		return nil, err
	}
	listing, complete, err := askDatabase(ctx, h, f.command(manager)...)
	if err != nil {
		return nil, err
	}
	if !complete && f.FailHard && manager == host.Apt && !h.RunMode().IsOffline() {
		return nil, fmt.Errorf("dpkg does not know all of %s", strings.Join(f.Names, ", "))
	}
	all := value.NewDict()
	for entry := range strings.SplitSeq(listing, packageEnd) {
		name, fields := f.parse(entry)
		earlier, _ := all.Field(name).(*value.List)
		switch {
		case name == "":
		case !f.AllVersions:
			all.With(name, fields)
		case earlier == nil:
			all.With(name, value.NewList(fields))
		default:
			earlier.Append(fields)
		}
	}
	return all, nil
}

func (f InfoInstalled) command(manager host.PackageManager) []string {
	format := func(fields string) string { return fieldEnd + strings.ReplaceAll(fields, " ", fieldEnd) + packageEnd }
	switch {
	case manager == host.Apt:
		return append([]string{"dpkg-query", "--show", "--showformat=" + format(dpkgFields), "--"}, f.Names...)
	case len(f.Names) == 0:
		return []string{"rpm", "--query", "--all", "--queryformat=" + format(rpmFields)}
	}
	return append([]string{"rpm", "--query", "--queryformat=" + format(rpmFields), "--"}, f.Names...)
}

// parse returns no name for what is not an installed package.
func (f InfoInstalled) parse(entry string) (name string, fields *value.Dict) {
	fields = value.NewDict()
	put := func(key string, content value.Value) {
		if f.Only == "" || slices.Contains(strings.Split(f.Only, ","), key) {
			fields.With(key, content)
		}
	}
	for _, field := range strings.Split(entry, fieldEnd)[1:] {
		key, text, _ := strings.Cut(field, "=")
		date, isTime := strings.CutSuffix(key, "_time_t")
		seconds, _ := strconv.ParseInt(text, 10, 64)
		switch {
		case key == "status" && text != "installed", key == "name" && text == "gpg-pubkey":
			return "", nil
		case key == "status", cmp.Or(text, "(none)") == "(none)":
		case isTime:
			put(date, value.Str(time.Unix(seconds, 0).UTC().Format(time.RFC3339)))
			put(key, value.Int(seconds))
		default:
			put(key, value.Str(text))
		}
		if key == "name" {
			name = text
		}
	}
	return name, fields
}
