package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/archive"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

type Extracted struct {
	Name host.Path `salt:"name,required" doc:"The directory to extract into, which is created if need be."`
	cp.Source
	SourceHashUpdate    bool           `salt:"source_hash_update" default:"true" doc:"Extract again when the archive has changed, although every member exists."`
	SkipFilesListVerify bool           `salt:"skip_files_list_verify" doc:"Do not look for missing members while the archive is the same."`
	Format              archive.Format `salt:"archive_format" doc:"The format, tar or zip, if the source's name does not say."`
	Options             string         `salt:"options|tar_options|zip_options" doc:"Options of tar, such as --strip-components=1, --exclude=PATTERN and --transform=s/OLD/NEW/."`
	Password            string         `salt:"password" doc:"The password of a zip archive."`
	ExtractPerms        bool           `salt:"extract_perms" default:"true" doc:"Give the members of a zip archive their stored permissions."`
	IfMissing           OptionalPath   `salt:"if_missing" doc:"A path whose presence means that there is nothing to do."`
	Overwrite           bool           `salt:"overwrite" doc:"Extract at every run."`
	Force               bool           `salt:"force" doc:"Remove what stands in a member's place and is of another type."`
	Clean               bool           `salt:"clean" doc:"Before extracting, remove the archive's top-level paths from the directory."`
	CleanParent         bool           `salt:"clean_parent" doc:"Before extracting, remove the whole directory."`
	EnforceToplevel     bool           `salt:"enforce_toplevel" default:"true" doc:"Refuse an archive that has more than one directory at its top."`
	file.Ownership
	ArchiveUser        string       `salt:"archive_user" doc:"The older name of user."`
	EnforceOwnershipOn OptionalPath `salt:"enforce_ownership_on" doc:"The one path that gets user and group, in place of the archive's top-level paths."`
	TrimOutput         archive.Trim `salt:"trim_output" doc:"The most members to report; true means 100."`

	_ args.Inert `salt:"keep_source|keep|list_options|use_cmd_unzip"`
}

func (e Extracted) Owns() []host.Thing {
	return []host.Thing{{Kind: host.FileThing, Name: string(e.Name)}}
}

func (e Extracted) Validate() error {
	switch {
	case !e.Given():
		return errors.New("the argument source is required")
	case e.Clean && e.CleanParent:
		return errors.New("only one of clean and clean_parent can be set")
	case e.SkipFilesListVerify && e.SkipVerify:
		return errors.New("only one of skip_files_list_verify and skip_verify can be set")
	case e.CleanParent && e.Name == "/":
		return errors.New("clean_parent would remove /")
	case e.EnforceOwnershipOn != "" && !e.Name.Holds(host.Path(e.EnforceOwnershipOn)):
		return fmt.Errorf("enforce_ownership_on must be within %s", e.Name)
	}
	if err := e.CheckSigning(); err != nil {
		return err
	}
	// What gosalt lacks is refused before any state runs; other faults wait until the source is known.
	name, _, _ := strings.Cut(e.Candidates[0].URL, "?")
	if _, _, err := e.reading(name); errors.Is(err, args.ErrUnsupported) {
		return err
	}
	return nil
}

// reading returns how to read the archive that has this file name.
func (e Extracted) reading(name string) (format archive.Format, options archive.Options, err error) {
	if format, err = e.Format.OrGuess(name); err != nil {
		return format, options, err
	}
	if e.Password != "" && format != archive.Zip {
		return format, options, errors.New("password is only for zip archives")
	}
	options, err = archive.ParseOptions(format, e.Options)
	options.Password = e.Password
	options.DefaultModes = format == archive.Zip && !e.ExtractPerms
	return format, options, err
}

func (e Extracted) Plan(ctx context.Context, env *states.Env) (plan states.Plan, err error) {
	e.User = cmp.Or(e.User, e.ArchiveUser)
	j := &job{Extracted: e, env: env, view: env.View()}
	destination, err := host.OrAbsent(j.view.Stat(e.Name))
	j.destinationExists = destination.Kind == host.Dir
	if err == nil && !j.destinationExists && destination.Kind != host.Absent {
		err = fmt.Errorf("%s exists and is not a directory", e.Name)
	}
	if err != nil {
		return plan, err
	}
	j.record = env.Journal.Archive(j.view, env.ID, e.Name)
	// An extraction that was cut short may have made the very path that stands for a whole one.
	if e.IfMissing != "" && !j.record.Unfinished {
		if marker, err := host.OrAbsent(j.view.Stat(host.Path(e.IfMissing))); err != nil || marker.Kind != host.Absent {
			return states.Unchanged("Path %s exists", e.IfMissing), err
		}
	}
	if j.owner, err = e.Attrs(j.view); err != nil {
		return plan, err
	}
	if j.source, err = e.Resolve(ctx, env.Env, ""); err != nil {
		return plan, err
	}
	if j.format, j.options, err = e.reading(j.source.Base()); err != nil {
		return plan, err
	}
	return j.plan(ctx)
}

// OptionalPath is a path that formulas may leave empty or false.
type OptionalPath host.Path

func (p *OptionalPath) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	return (*host.Path)(p).DecodeArg(given)
}
