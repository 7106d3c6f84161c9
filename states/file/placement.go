package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

// placement is one regular file as it should be. file.managed, recurse and serialize share it.
type placement struct {
	// name is the path that reports use, and path is where its links lead.
	name, path host.Path
	existing   host.Info

	owner         file.Ownership
	mode, dirMode *host.Mode
	makedirs      bool
	showing       file.Showing
	// fromPillar makes the content private, whatever the mode.
	fromPillar bool
	backup     string
	// content, or else source, is what the file must hold. With neither, it keeps what it has.
	content     host.Content
	source      *cp.File
	check       Check
	cosmetic    Cosmetic
	newFileDiff bool
	// summary stands for the diff once the change is made.
	summary *value.Dict
	// unchanged, if set, is the format of the comment on a file that is as it should be.
	unchanged string
	// unshare rewrites a file that has other names, rather than change their attributes too.
	unshare  bool
	warnings []string
}

// locate finds what is at name now. A link that is followed need not lead anywhere yet.
func (p *placement) locate(view host.View, name file.Name, follow bool) (err error) {
	p.name, p.existing, err = entryAt(view, name)
	p.path = p.name
	if err == nil && p.existing.Kind == host.Symlink && follow {
		p.path, err = view.Resolve(p.name)
		if err == nil {
			p.existing, err = host.OrAbsent(view.Lstat(p.path))
		}
	}
	return err
}

func (p *placement) plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	switch p.existing.Kind {
	case host.Dir:
		return states.Plan{}, fmt.Errorf("Specified target %s is a directory", p.name) //nolint:staticcheck // Salt's words
	case host.Special:
		if p.hasContent() {
			return states.Plan{}, fmt.Errorf("specified target %s is a device, pipe or socket", p.name)
		}
	}
	attrs, ownerErr := p.owner.Attrs(env.View())
	if ownerErr != nil && !states.Awaited(ownerErr) {
		return states.Plan{}, ownerErr
	}
	attrs.Mode = p.mode
	if p.existing.Kind == host.Absent {
		return p.planNew(ctx, env, attrs, ownerErr)
	}
	diff, err := p.difference(ctx, env)
	drift, drifted := file.Drift(p.existing, attrs)
	if diff == "" && !drifted && err == nil && ownerErr == nil {
		return p.settled(env.View()), nil
	}
	changes := value.NewDict()
	if diff != "" {
		changes.With("diff", value.Str(diff))
	}
	preview := p.pending(p.owner.Describe(drift, changes))
	if err = cmp.Or(err, ownerErr); err != nil {
		return states.Blocked(preview, err)
	}
	preview.Cosmetic = !drifted && p.differsCosmetically(env.View())
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		switch {
		case diff != "":
			err = p.write(ctx, env, h, attrs)
		case p.unshare && p.existing.Links > 1:
			err = p.rewrite(h, attrs)
		default:
			err = h.SetAttrs(p.path, drift)
		}
		if err != nil {
			return states.Report{}, err
		}
		done := states.Report{Comment: fmt.Sprintf("File %s updated", p.name), Changes: changes}
		done.Cosmetic = preview.Cosmetic
		done.Warnings = p.warnings
		if p.summary != nil {
			done.Changes = changes.Copy().With("diff", p.summary)
		}
		return done, nil
	}}, nil
}

func (p *placement) settled(view host.View) states.Plan {
	format := "File %s is in the correct state"
	if view.RunMode() == host.Preview {
		format = "The file %s is in the correct state"
	}
	plan := states.Unchanged(cmp.Or(p.unchanged, format), p.name)
	plan.Preview.Warnings = p.warnings
	return plan
}

func (p *placement) disclosure(env *states.Env) file.Disclosure {
	return p.showing.Disclosure(env.Env, p.fromPillar || file.IsPrivate(env.View(), p.path, p.existing, p.mode))
}

// declared describes the file by the state's arguments alone.
func (p *placement) declared(name file.Name) states.Content {
	return states.Content{
		Path:    host.Path(path.Clean(string(name))),
		Private: p.fromPillar || file.IsPrivateMode(p.mode), Hidden: p.showing.Hides(), Shown: p.showing.Shows(),
	}
}

func (p *placement) hasContent() bool { return p.content != nil || p.source != nil }

func (p *placement) pending(changes *value.Dict) states.Report {
	comment := fmt.Sprintf("The file %s is set to be changed", p.name)
	return states.Report{Comment: comment, Changes: changes, Warnings: p.warnings}
}

// fetch makes content out of source.
func (p *placement) fetch(ctx context.Context) (err error) {
	if p.content == nil && p.source != nil {
		p.content, err = p.source.Content(ctx)
	}
	return err
}

// difference describes how the existing content differs, or is empty. A file that has the source's digest
// needs no download.
func (p *placement) difference(ctx context.Context, env *states.Env) (string, error) {
	if !p.hasContent() {
		return "", nil
	}
	if p.existing.Kind == host.Symlink {
		return "Replace symbolic link with regular file", p.fetch(ctx)
	}
	old, err := env.View().Content(p.path)
	if err != nil {
		return "", err
	}
	if p.content == nil && p.source.Digest != (host.Digest{}) {
		if digest, err := host.DigestOf(old, p.source.Digest.Algorithm); err != nil || digest == p.source.Digest {
			return "", err
		}
	}
	if err := p.fetch(ctx); err != nil {
		return "", err
	}
	if same, err := host.SameContent(old, p.content); same || err != nil {
		return "", err
	}
	return p.disclosure(env).Diff(old, p.content)
}

func (p *placement) differsCosmetically(view host.View) bool {
	if !p.cosmetic.asked() || p.existing.Kind != host.File {
		return false
	}
	old, err := view.Content(p.path)
	return err == nil && p.cosmetic.covers(old, p.content)
}

// previewNew adds the text of a new file to a preview.
func (p *placement) previewNew(env *states.Env, changes *value.Dict) error {
	if p.newFileDiff {
		diff, err := p.disclosure(env).Diff(host.Bytes{}, p.content)
		if diff != "" {
			changes.Delete(value.Str("newfile"))
			changes.With("diff", value.Str(diff))
		}
		return err
	}
	// A real run prints no preview, and would hold the text of a whole tree for nothing.
	if p.showing.Hides() || env.View().RunMode().IsReal() {
		return nil
	}
	shown, err := p.disclosure(env).Show(p.content)
	changes.With("content", value.Str(shown))
	return err
}

func (p *placement) planNew(ctx context.Context, env *states.Env, attrs host.Attrs, ownerErr error) (states.Plan, error) {
	preview := p.pending(pathChange("newfile", p.name))
	err := p.fetch(ctx)
	if err == nil && p.content != nil {
		err = p.previewNew(env, preview.Changes)
	}
	err = cmp.Or(err, ownerErr)
	if err == nil && !p.makedirs {
		err = file.CheckParent(env.View(), p.path, false)
	}
	if err != nil {
		return states.Blocked(preview, err)
	}
	done := states.Report{Comment: fmt.Sprintf("File %s updated", p.name), Changes: value.NewDict()}
	done.Changes.With("diff", cmp.Or(preview.Changes.Field("diff"), value.Value(value.Str("New file"))))
	if p.content == nil {
		p.content = host.Bytes{}
		done = states.Report{Comment: "Empty file", Changes: value.NewDict().With("new", value.Str("file "+p.name+" created"))}
	}
	done.Warnings = p.warnings
	// Salt starts from a private file of its own, and reports what it then had to change.
	uid, gid := env.View().Self()
	final := attrs
	if p.source != nil {
		final.Mode = cmp.Or(attrs.Mode, new(0o666&^env.View().Umask()))
	}
	drift, _ := file.Drift(host.Info{UID: uid, GID: gid, Mode: 0o600}, final)
	p.owner.Describe(drift, done.Changes)
	if shown := preview.Changes.Field("content"); shown != nil && env.View().RunMode().IsOffline() {
		// Nobody can look at the files of a simulated node.
		done.Changes.With("content", shown)
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := p.write(ctx, env, h, attrs); err != nil {
			return states.Report{}, err
		}
		return done, nil
	}}, nil
}

func (p *placement) write(ctx context.Context, env *states.Env, h host.Host, attrs host.Attrs) error {
	if len(p.check.Commands) > 0 {
		// Where the check cannot be run, later states still see the file that it would let through.
		if err := p.check.run(ctx, h, p.path, p.content, attrs, p.disclosure(env)); err != nil && !errors.Is(err, host.ErrDeferred) {
			return err
		}
	}
	var err error
	if p.existing.Kind == host.File {
		err = file.Backup(env.Env, h, p.path, p.backup)
	} else if p.makedirs {
		err = file.MakeParents(h, p.path, attrs, p.dirMode)
	}
	if err != nil {
		return err
	}
	if p.source != nil {
		attrs.CopyOf = p.source.Local
	}
	return h.PutFile(p.path, p.content, attrs)
}

func (p *placement) rewrite(h host.Host, attrs host.Attrs) error {
	content, err := h.Content(p.path)
	if err != nil {
		return err
	}
	return h.PutFile(p.path, content, attrs)
}

// outline is what a preview can say of a file whose content is not known.
func (p *placement) outline() *value.Dict {
	if p.existing.Kind == host.Absent {
		return pathChange("newfile", p.name)
	}
	return nil
}
