package file

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

type Managed struct {
	Name file.Name `salt:"name,required" doc:"The file's path."`
	cp.Source
	cp.Templating
	Inline
	file.Encoding
	file.Ownership
	Mode     FileMode   `salt:"mode" doc:"The permissions, or keep for those of the source. Without it, an existing file keeps its own."`
	Makedirs bool       `salt:"makedirs" doc:"Create missing parent directories."`
	DirMode  *host.Mode `salt:"dir_mode" doc:"The permissions of those directories; by default mode with search bits."`
	Replace  bool       `salt:"replace" default:"true" doc:"Set to false to leave the content of an existing file alone."`
	Create   bool       `salt:"create" default:"true" doc:"Set to false to manage the file only if it exists."`
	Backup   string     `salt:"backup" doc:"Set to minion to keep replaced content in the cache's file_backup directory."`
	file.Showing
	FollowSymlinks bool `salt:"follow_symlinks" default:"true" doc:"Set to false to replace a link at the path instead of writing to its target."`
	NewFileDiff    bool `salt:"new_file_diff" doc:"Report the diff of a new file, and not only that it is new."`
	Cosmetic
	Check
	Attributes

	_ args.Inert `salt:"keep_source|env|win_owner|win_perms|win_deny_perms|win_inheritance|win_perms_reset"`
}

// FileMode is a mode, or the word keep.
type FileMode struct {
	Bits *host.Mode
	Keep bool
}

func (m *FileMode) DecodeArg(given value.Value) error {
	m.Keep = strings.EqualFold(value.Text(given), "keep")
	if m.Keep {
		return nil
	}
	return args.Decode(&m.Bits, given)
}

func (m FileMode) keepsPrivate(source *fileroots.File) bool {
	return m.Keep && file.IsPrivateMode(new(cp.ModeOf(source.Info.Mode())))
}

func (m *Managed) Validate() error {
	switch inline := m.count(); {
	case inline > 1:
		return errors.New("only one of contents, contents_pillar and contents_grains is permitted")
	case inline > 0 && m.Given():
		return errors.New("source cannot be combined with contents, contents_pillar or contents_grains")
	case inline > 0 && m.Mode.Keep:
		return errors.New("mode: keep needs a source")
	}
	return m.CheckSigning()
}

// SetsContent reports whether the state decides what an existing file holds.
func (m *Managed) SetsContent() bool { return m.Replace && (m.Given() || m.count() > 0) }

func (m *Managed) Owns() []host.Thing { return ownsPath(m.Name) }

// Sharing lets a state without content set the permissions of another's file.
func (m *Managed) Sharing() states.Sharing {
	if m.SetsContent() {
		return states.Alone
	}
	return states.WithAnyone
}

func (m *Managed) Fresh() states.State {
	fresh := *m
	fresh.Replace = true
	fresh.Create = true
	return &fresh
}

func (m *Managed) Writes(ctx context.Context, env *states.Env) []states.Content {
	content := m.placement().declared(m.Name)
	content.Templated = m.Engine != ""
	if text, isInline := m.Contents.(value.Str); isInline {
		place := env.Arguments.Entry(value.Str("contents")).Pos
		content.Text = func() *diag.Source { return diag.Inline(place.Or(env.Pos), string(text)) }
	}
	if m.Given() && !slices.ContainsFunc(m.Candidates, func(candidate cp.Candidate) bool { return cp.IsRemote(candidate.URL) }) {
		if found, err := m.Resolve(ctx, env.Env, string(m.Name)); err == nil && found.InRoots != nil {
			content.Text = textOf(found.InRoots)
			content.Private = content.Private || m.Mode.keepsPrivate(found.InRoots)
		}
	}
	return []states.Content{content}
}

func (m *Managed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	place := m.placement()
	if err := place.locate(env.View(), m.Name, m.FollowSymlinks); err != nil {
		return states.Plan{}, err
	}
	return m.planAt(ctx, env, place)
}

func (m *Managed) placement() *placement {
	return &placement{
		owner: m.Ownership, mode: m.Mode.Bits, dirMode: m.DirMode,
		makedirs: m.Makedirs, showing: m.Showing, fromPillar: m.Pillar != nil, backup: m.Backup, check: m.Check,
		cosmetic: m.Cosmetic, newFileDiff: m.NewFileDiff,
	}
}

// planAt plans a file that has been located.
func (m *Managed) planAt(ctx context.Context, env *states.Env, place *placement) (states.Plan, error) {
	var err error
	switch absent := place.existing.Kind == host.Absent; {
	case absent && !m.Create:
		return states.Unchanged("File %s is not present and is not set for creation", place.name), nil
	case !absent && !m.SetsContent():
		place.unchanged = "File %s exists with proper permissions. No changes made."
	case m.Given():
		err = m.fromSource(ctx, env, place)
	case m.count() > 0:
		place.content, err = m.fromInline(ctx, env, place.name)
	}
	if err != nil {
		return states.Blocked(place.pending(place.outline()), err)
	}
	return m.extend(ctx, env, place)
}

func (m *Managed) fromSource(ctx context.Context, env *states.Env, place *placement) (err error) {
	source := m.Source
	source.TrustRoots = true
	if place.source, err = source.Resolve(ctx, env.Env, string(place.name)); err != nil {
		return err
	}
	if m.Mode.Keep {
		if place.mode, err = place.source.Mode(); err != nil {
			return err
		}
	}
	if m.Engine != "" {
		place.content, err = m.rendered(ctx, env, place)
	}
	return err
}

func (m *Managed) fromInline(ctx context.Context, env *states.Env, name host.Path) (host.Content, error) {
	text, binary, err := m.text(env)
	switch {
	case err != nil:
		return nil, err
	case binary && m.Engine != "":
		return nil, errors.New("the contents are binary, and cannot be a template")
	case binary:
		return host.Bytes(text), nil
	}
	if m.Engine != "" {
		if text, err = m.RenderText(ctx, env.Env, "contents of "+string(name), text, withAccumulator(env, name, value.NewDict())); err != nil {
			return nil, err
		}
	}
	return m.Encode(text)
}
