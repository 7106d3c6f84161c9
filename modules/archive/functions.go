package archive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
	"gosalt/modules/cp"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[list]("archive.list", "Lists the members of a tar or zip archive."),
		modules.Define[encrypted]("archive.is_encrypted", "Tells whether a zip archive needs a password."),
		modules.Define[unzip]("archive.unzip", "Extracts a zip archive, and lists its members."),
		modules.Define[unzip]("archive.cmd_unzip", "Another name for archive.unzip."),
		modules.Define[tarCommand]("archive.tar", "Runs tar, and returns the lines that it prints."),
		modules.Define[zipCommand]("archive.cmd_zip", "Packs files and directories with zip, and returns the lines that it prints."),
		modules.Define[pack]("archive.zip", "Packs files and directories into a zip archive, and lists its members."),
		modules.Define[gzipCommand]("archive.gzip", "Compresses a file with gzip."),
		modules.Define[gunzipCommand]("archive.gunzip", "Decompresses a file with gunzip."),
	}
}

// located is the arguments of a function that looks into an archive.
type located struct {
	Name       string     `salt:"name,required" doc:"The archive's path or URL."`
	Format     Format     `salt:"archive_format" doc:"Its format, tar or zip, if its name does not say."`
	Saltenv    string     `salt:"saltenv" doc:"The environment of a salt:// URL."`
	SourceHash string     `salt:"source_hash" doc:"The digest that it must have."`
	_          args.Inert `salt:"clean|use_etag|options"`
}

func (l located) fetch(ctx context.Context, env *minion.Env) (*cp.File, host.Content, error) {
	source := cp.Source{Candidates: []cp.Candidate{{URL: l.Name}}, Hash: l.SourceHash, SkipVerify: l.SourceHash == ""}
	file, err := source.Resolve(ctx, env.In(l.Saltenv), "")
	if err != nil {
		return nil, nil, err
	}
	content, err := file.Content(ctx)
	return file, content, err
}

func (l located) open(ctx context.Context, env *minion.Env, options Options) (*Archive, error) {
	file, content, err := l.fetch(ctx, env)
	if err != nil {
		return nil, err
	}
	format, err := l.Format.OrGuess(file.Base())
	if err != nil {
		return nil, err
	}
	archive, err := Open(ctx, content, format, options)
	if err != nil {
		return nil, fmt.Errorf("cannot use the archive %s: %w", file, err)
	}
	return archive, nil
}

type list struct {
	located
	StripComponents int  `salt:"strip_components" doc:"The number of leading directories to drop from each name."`
	Verbose         bool `salt:"verbose" doc:"Return dirs, files and links apart, and those of each that are at the top."`
}

func (l list) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	archive, err := l.open(ctx, env, Options{Strip: max(l.StripComponents, 0), namesOnly: true})
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	names, tops := map[host.Kind][]string{}, map[host.Kind][]string{}
	for _, member := range archive.Members {
		steps := archive.options.steps(member.Name)
		name := strings.Join(steps, "/")
		if member.Kind == host.Dir {
			name += "/"
		}
		names[member.Kind] = append(names[member.Kind], name)
		if len(steps) == 1 {
			tops[member.Kind] = append(tops[member.Kind], name)
		} else {
			tops[host.Dir] = append(tops[host.Dir], steps[0]+"/")
		}
	}
	sorted := func(groups ...[]string) value.Value {
		return value.Strings(slices.Compact(slices.Sorted(slices.Values(slices.Concat(groups...)))))
	}
	if !l.Verbose {
		return sorted(names[host.Dir], names[host.File], names[host.Symlink]), nil
	}
	return value.NewDict().With("dirs", sorted(names[host.Dir])).With("files", sorted(names[host.File])).
		With("links", sorted(names[host.Symlink])).With("top_level_dirs", sorted(tops[host.Dir])).
		With("top_level_files", sorted(tops[host.File])).With("top_level_links", sorted(tops[host.Symlink])), nil
}

type encrypted struct{ located }

func (e encrypted) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	_, content, err := e.fetch(ctx, env)
	if err != nil {
		return nil, err
	}
	file := &zipFile{content: content}
	defer file.Close()
	members, err := file.members()
	return value.Bool(slices.ContainsFunc(members, isEncrypted)), err
}

type unzip struct {
	ZipFile      string           `salt:"zip_file,required" doc:"The archive's path."`
	Dest         host.Path        `salt:"dest,required" doc:"The directory to extract into."`
	Excludes     cmd.Keywords     `salt:"excludes" doc:"The names of members to leave out, which may be globs."`
	Options      string           `salt:"options" doc:"Options of unzip; only -n, -o and -q are known."`
	TrimOutput   Trim             `salt:"trim_output" doc:"The most names to return; true means 100."`
	Password     string           `salt:"password" doc:"The archive's password."`
	ExtractPerms bool             `salt:"extract_perms" default:"true" doc:"Give the members their stored permissions."`
	_            args.Unsupported `salt:"runas|template"`
}

func (u unzip) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	options, err := ParseOptions(Zip, u.Options)
	if err != nil {
		return nil, err
	}
	options.Password, options.DefaultModes, options.omitted = u.Password, !u.ExtractPerms, u.Excludes
	archive, err := located{Name: u.ZipFile, Format: Zip}.open(ctx, env, options)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if err := u.prepare(h, archive); err != nil {
		return nil, err
	}
	names := archive.Names(u.TrimOutput)
	if names.Len() < len(archive.Members) {
		names.Append(value.Str(fmt.Sprintf("List trimmed after %d files.", u.TrimOutput)))
	}
	return names, archive.Extract(ctx, h, Target{Dir: u.Dest, Origin: host.Path(u.ZipFile)})
}

func (u unzip) prepare(h host.Host, archive *Archive) error {
	switch comparison, err := Inspect(h, u.Dest, archive.Entries()); {
	case err != nil:
		return err
	case len(comparison.Misfits) > 0:
		return fmt.Errorf("%s exists, but the archive has something of another type there", u.Dest.Join(comparison.Misfits[0]))
	case len(comparison.Blocked) > 0:
		return comparison.Obstruction(u.Dest)
	}
	return host.MakeDirs(h, u.Dest, host.Attrs{})
}
