package postgres

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

type Extension struct {
	Version string `json:"version,omitempty"`
	Schema  Name   `json:"schema,omitempty"`
	// Fixed marks one that cannot move to another schema.
	Fixed bool `json:"fixed,omitempty"`
}

const extensionQuery = `SELECT extname AS name, extversion AS version, nspname AS schema, NOT extrelocatable AS fixed
	FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace`

func (s Server) Extensions() record.Kind[Extension] {
	stock := map[string]Extension{"plpgsql": {Version: "1.0", Schema: "pg_catalog", Fixed: true}}
	return inDatabase(s, "PostgreSQL extension", extensionQuery, stock, s.reverseExtension)
}

// ExtensionOptions stay as they are if they are left out.
type ExtensionOptions struct {
	_       args.Inert `salt:"if_not_exists"`
	Schema  Name       `salt:"schema" doc:"The schema of its objects. An installed one is moved there, if it can be."`
	Version string     `salt:"ext_version" doc:"The version to install, or to update an older one to."`
	From    string     `salt:"from_version" doc:"The version of the loose objects to take over, before PostgreSQL 13."`
}

func (s Server) WishExtension(name Name, o ExtensionOptions) record.Wish[Extension] {
	return record.Wish[Extension]{
		Kind: s.Extensions(),
		Name: string(name),
		Want: func(ctx context.Context, env *minion.Env, old *Extension) (Extension, error) {
			return s.wantExtension(ctx, env, name, o, old)
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, old *Extension, wanted Extension) error {
			if old == nil {
				return s.run(ctx, env, h, "CREATE EXTENSION "+identifier(name)+clause("SCHEMA", identifier, o.Schema)+
					clause("VERSION", literal, o.Version)+clause("FROM", literal, o.From))
			}
			alter := "ALTER EXTENSION " + identifier(name)
			var statements []string
			if wanted.Schema != old.Schema {
				statements = append(statements, alter+" SET SCHEMA "+identifier(wanted.Schema))
			}
			if wanted.Version != old.Version {
				statements = append(statements, alter+" UPDATE TO "+literal(wanted.Version))
			}
			return s.transact(ctx, env, h, statements...)
		},
	}
}

func (s Server) wantExtension(
	ctx context.Context, env *minion.Env, name Name, o ExtensionOptions, old *Extension,
) (Extension, error) {
	if err := s.needDatabase(ctx, env); err != nil {
		return Extension{}, err
	}
	wanted := Extension{Version: o.Version, Schema: cmp.Or(o.Schema, public)}
	if old != nil {
		wanted = *old
	}
	if o.Schema != "" && !wanted.Fixed {
		if _, err := s.Schemas().Need(ctx, env, string(o.Schema)); err != nil {
			return Extension{}, err
		}
		wanted.Schema = o.Schema
	}
	if old != nil && (o.Version == "" || old.Version == "" || pkgversion.RPM(old.Version, o.Version) >= 0) {
		return wanted, nil
	}
	version, err := s.availableVersion(ctx, env, name, o.Version)
	if err != nil {
		return Extension{}, err
	}
	wanted.Version = version
	return wanted, nil
}

// availableVersion returns the version that would be installed, and fails if the server lacks the files.
func (s Server) availableVersion(ctx context.Context, env *minion.Env, name Name, version string) (string, error) {
	versions, err := s.look(ctx, env, `SELECT default_version FROM pg_available_extensions WHERE name = `+literal(name)+
		`; SELECT version FROM pg_available_extension_versions WHERE name = `+literal(name))
	if record.IsFresh(env.View(), err) {
		return version, nil
	}
	if err != nil {
		return "", err
	}
	available := strings.Fields(versions)
	if len(available) == 0 {
		return "", s.noSuchExtension(ctx, env, name)
	}
	if version != "" && !slices.Contains(available, version) {
		return "", host.Missing("the extension %s has no version %s, only %s", name, version,
			strings.Join(available[1:], ", "))
	}
	return cmp.Or(version, available[0]), nil
}

func (s Server) noSuchExtension(ctx context.Context, env *minion.Env, name Name) error {
	available, err := list[struct{}](ctx, env, s.askCluster, "SELECT name FROM pg_available_extensions")
	if err != nil {
		return err
	}
	missing := &diag.Error{Cause: host.Missing("the server has no extension %s; install its package", name)}
	return missing.Suggest(string(name), maps.Keys(available))
}

// DropOptions say what becomes of the objects that depend on an extension.
type DropOptions struct {
	_        args.Inert `salt:"if_exists"`
	Restrict bool       `salt:"restrict" doc:"Fail if anything depends on it."`
	Cascade  *bool      `salt:"cascade" doc:"Also drop what depends on it, such as columns of its types. This is the default, as in Salt."`
}

func (o DropOptions) Validate() error {
	if o.Restrict && o.Cascade != nil && *o.Cascade {
		return errors.New("restrict and cascade exclude each other")
	}
	return nil
}

func (s Server) ExtensionRemoval(name Name, o DropOptions) record.Removal[Extension] {
	statement := "DROP EXTENSION " + identifier(name)
	if !o.Restrict && (o.Cascade == nil || *o.Cascade) {
		statement += " CASCADE"
	}
	return record.Removal[Extension]{
		Kind:   s.Extensions(),
		Name:   string(name),
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error { return s.run(ctx, env, h, statement) },
	}
}
