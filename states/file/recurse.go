package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

type Recurse struct {
	Name    file.Name `salt:"name,required" doc:"The directory to fill."`
	Sources []string  `salt:"source,required" doc:"A salt:// directory. Of a list, the first that exists is used."`
	Merge   bool      `salt:"merge" doc:"Use every source that exists. Where several have a path, the first counts."`
	Clean   bool      `salt:"clean" doc:"Remove all else, apart from what exclude_pat matches and the paths of required states."`
	file.Ownership
	DirMode  *host.Mode `salt:"dir_mode" doc:"The permissions of directories."`
	FileMode FileMode   `salt:"file_mode" doc:"The permissions of files, or keep for those of each source."`
	cp.Templating
	Replace      bool   `salt:"replace" default:"true" doc:"Set to false to leave the content of existing files alone."`
	IncludeEmpty bool   `salt:"include_empty" doc:"Also create the directories that hold no file."`
	Backup       string `salt:"backup" doc:"Set to minion to keep replaced content in the cache's file_backup directory."`
	file.Showing
	cp.Filter
	MaxDepth      *int `salt:"maxdepth" doc:"How many levels of subdirectories to copy."`
	KeepSymlinks  bool `salt:"keep_symlinks" doc:"Copy links as links, instead of what they lead to."`
	ForceSymlinks bool `salt:"force_symlinks" doc:"Let those links replace a file or directory."`
	Check
	Mode value.Value `salt:"mode" doc:"Refused, as in Salt: use file_mode and dir_mode."`

	_ args.Inert `salt:"keep_source|env|sym_mode|makedirs|win_owner|win_perms|win_deny_perms|win_inheritance|win_perms_reset"`
}

func (r *Recurse) Validate() error {
	if r.Mode != nil {
		return errors.New("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'.") //nolint:staticcheck // Salt's words
	}
	for _, source := range r.Sources {
		if !strings.HasPrefix(source, "salt://") {
			return fmt.Errorf("the source %s is not a salt:// URL", cp.Redact(source))
		}
	}
	return nil
}

func (r *Recurse) Owns() []host.Thing { return ownsPath(r.Name) }

func (*Recurse) Sharing() states.Sharing { return states.AsFolder }

func (r *Recurse) Fresh() states.State { return r }

func (r *Recurse) Writes(_ context.Context, env *states.Env) []states.Content {
	var contents []states.Content
	for _, url := range r.Sources {
		saltenv, dir, _ := fileroots.ParseURL(url, env.Saltenv)
		members, _ := env.Files.List(saltenv, dir)
		for _, member := range members {
			at := host.Path(r.Name).Join(strings.TrimPrefix(member.Path, dir))
			if member.Info.Mode().IsRegular() {
				content := r.managed(url).placement().declared(file.Name(at))
				content.Text = textOf(member)
				content.Templated = r.Engine != ""
				content.Private = content.Private || r.FileMode.keepsPrivate(member)
				contents = append(contents, content)
			}
		}
	}
	return contents
}

// filling is the plan of a file.recurse: one plan for each path that changes, parents first.
type filling struct {
	*Recurse
	env *states.Env
	// top is the folder as named, and resolved is where its links lead.
	top, resolved host.Path
	// fresh holds the folders that are still to be made, and so have nothing in them.
	fresh map[host.Path]bool
	parts []part
}

type part struct {
	path host.Path
	// displaces is set if something of another kind must go first.
	displaces bool
	plan      states.Plan
}

func (r *Recurse) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	listing, err := r.list(env)
	if err != nil {
		return states.Plan{}, err
	}
	work := &filling{Recurse: r, env: env, fresh: map[host.Path]bool{}}
	if err := work.planTop(); err != nil {
		return states.Plan{}, err
	}
	wanted := make([]host.Path, len(listing))
	for i, entry := range listing {
		wanted[i] = work.top.Join(entry.relative)
		if err := work.planEntry(ctx, wanted[i], entry); err != nil {
			return states.Plan{}, err
		}
	}
	var strays []host.Path
	if r.Clean && !work.fresh[work.top] {
		if strays, err = findStrays(env, work.top, wanted, r.Exclude); err != nil {
			return states.Plan{}, err
		}
	}
	return work.plan(strays), nil
}

func (f *filling) planTop() error {
	top, existing, err := entryAt(f.env.View(), f.Name)
	if err != nil {
		return err
	}
	if f.resolved, err = f.env.View().Resolve(top); err != nil {
		return err
	}
	f.top = top
	f.fresh[top] = existing.Kind == host.Absent
	plan, err := f.folder().planAt(f.env, top, existing)
	f.add(part{path: top, plan: plan})
	return err
}

func (f *filling) folder() *Directory {
	return &Directory{Ownership: f.Ownership, DirMode: f.DirMode, Makedirs: true, AllowSymlink: true}
}

func (f *filling) add(next part) {
	if next.plan.Apply != nil {
		f.parts = append(f.parts, next)
	}
}

func (f *filling) planEntry(ctx context.Context, at host.Path, entry listed) error {
	managed := f.managed(entry.url)
	place := managed.placement()
	displaces, err := f.survey(place, at, entry.kind)
	if err != nil {
		return err
	}
	next := part{path: at, displaces: displaces}
	switch entry.kind {
	case host.Dir:
		f.fresh[at] = place.existing.Kind == host.Absent
		next.plan, err = f.folder().planAt(f.env, place.path, place.existing)
	case host.Symlink:
		link := Symlink{Target: entry.target, Ownership: f.Ownership, Makedirs: true, Displacement: Displacement{Force: f.ForceSymlinks}}
		next.plan, err = link.planAt(f.env.View(), at, place.existing)
	default:
		next.plan, err = managed.planAt(ctx, f.env, place)
	}
	f.add(next)
	return err
}

func (r *Recurse) managed(url string) *Managed {
	return &Managed{
		Source: cp.Source{Candidates: []cp.Candidate{{URL: url}}}, Templating: r.Templating, Ownership: r.Ownership, Check: r.Check,
		Mode: r.FileMode, DirMode: r.DirMode, Makedirs: true, Replace: r.Replace, Create: true, Backup: r.Backup, Showing: r.Showing,
	}
}

// survey notes what is at a path. Under clean, something of the wrong kind is displaced. A link is
// followed only to somewhere inside the tree.
func (f *filling) survey(place *placement, at host.Path, kind host.Kind) (displaces bool, err error) {
	place.name = at
	place.path = at
	place.unshare = true
	if f.fresh[at.Dir()] {
		return false, nil
	}
	if err := place.locate(f.env.View(), file.Name(at), kind != host.Symlink && !f.Clean); err != nil {
		return false, err
	}
	switch found := place.existing.Kind; {
	case place.path != at && !f.resolved.Holds(place.path):
		return false, fmt.Errorf("%s is a link that leads out of %s; remove it, exclude it or set clean", at, f.top)
	case f.Clean && kind != host.Symlink && found != host.Absent && found != kind && (f.Replace || kind == host.Dir):
		place.existing = host.Info{}
		return true, nil
	}
	return false, nil
}

func (f *filling) plan(strays []host.Path) states.Plan {
	if len(f.parts) == 0 && len(strays) == 0 {
		return states.Unchanged("The directory %s is in the correct state", f.top)
	}
	preview := value.NewDict()
	removed := slices.Clone(strays)
	for _, part := range f.parts {
		preview.With(string(part.path), cmp.Or(part.plan.Preview.Changes, value.NewDict()))
		if part.displaces {
			removed = append(removed, part.path)
		}
	}
	if len(removed) > 0 {
		preview.With("removed", value.Strings(removed))
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("The directory %s is set to be changed", f.top), Changes: preview},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			report := states.Report{Comment: fmt.Sprintf("Recursively updated %s", f.top), Changes: value.NewDict()}
			return report, f.apply(ctx, h, strays, report.Changes)
		},
	}
}

func (f *filling) apply(ctx context.Context, h host.Host, strays []host.Path, changes *value.Dict) error {
	// Strays go first, since a folder that holds some may be about to become a file or link.
	removed := value.NewList()
	for _, stray := range strays {
		if err := h.Remove(stray); err != nil {
			return err
		}
		removed.Append(value.Str(stray))
		changes.With("removed", removed)
	}
	for _, part := range f.parts {
		if part.displaces {
			if err := h.Remove(part.path); err != nil {
				return err
			}
		}
		report, err := part.plan.Apply(ctx, h)
		if err != nil {
			return err
		}
		changes.With(string(part.path), report.Changes)
	}
	return nil
}
