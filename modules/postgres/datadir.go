package postgres

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Datadir holds the arguments of initdb.
type Datadir struct {
	Name      host.Path `salt:"name,required" doc:"The data directory."`
	Auth      string    `salt:"auth" default:"password" doc:"How local clients authenticate."`
	User      string    `salt:"user" doc:"The first role; by default the name of runas."`
	Password  string    `salt:"password" doc:"That role's password."`
	Encoding  string    `salt:"encoding" default:"UTF8" doc:"The encoding of the templates."`
	Locale    string    `salt:"locale" doc:"Their locale."`
	WAL       string    `salt:"waldir" doc:"The directory of the write-ahead log."`
	Checksums bool      `salt:"checksums" doc:"Give the pages checksums."`
	Runas     string    `salt:"runas" default:"postgres" doc:"The account that owns the files."`
}

func isDatadir(view host.View, dir host.Path) (bool, error) {
	info, err := host.OrAbsent(view.Stat(dir.Join("PG_VERSION")))
	if err != nil {
		return false, err
	}
	return info.Kind == host.File, nil
}

// Init returns nil if the directory holds a cluster.
func (d Datadir) Init(env *minion.Env) (*record.Adjustment, error) {
	exists, err := isDatadir(env.View(), d.Name)
	if exists || err != nil {
		return nil, err
	}
	if d.Password == "" && (d.Auth == "password" || d.Auth == string(withMD5) || d.Auth == string(withSCRAM)) {
		return nil, errors.New("that auth needs a password; give one, or set auth to peer")
	}
	if strings.ContainsAny(d.Password, "\r\n") {
		return nil, errors.New("initdb takes no password with a line break")
	}
	login, err := Server{}.settings(env)
	if err != nil {
		return nil, err
	}
	command := d.command(login.program(env.View(), "initdb"))
	command.Timeout = login.Timeout
	return &record.Adjustment{
		Changes: value.NewDict().With(string(d.Name), value.Str("Present")),
		Make: func(ctx context.Context, h host.Host) error {
			host.KeepLost(ctx, h, Clusters().Thing(string(d.Name)), host.MayHoldData)
			_, err := tool.Run(ctx, h, command)
			return err
		},
	}, nil
}

func (d Datadir) command(program string) host.Command {
	argv := []string{program, "--pgdata=" + string(d.Name), "--username=" + cmp.Or(d.User, d.Runas)}
	argv = appendOption(argv, "--auth", d.Auth)
	argv = appendOption(argv, "--encoding", d.Encoding)
	argv = appendOption(argv, "--locale", d.Locale)
	if d.WAL != "" {
		argv = append(argv, "-X", d.WAL) // version 10 renamed the long option
	}
	if d.Checksums {
		argv = append(argv, "--data-checksums")
	}
	command := host.Command{Argv: argv, User: d.Runas, Dir: "/", Uninterruptible: true}
	if d.Password != "" {
		// Only the account that made a pipe may open it by name.
		command.Argv = append([]string{"sh", "-c", `cat | "$@" --pwfile=/dev/stdin`, "sh"}, argv...)
		command.Stdin = d.Password + "\n"
	}
	return command
}
