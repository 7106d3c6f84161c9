package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/connection"
)

// Server holds the arguments that say how to log in.
type Server struct {
	LoginHost     string          `salt:"connection_host" doc:"The server; by default the setting mysql.host, or this machine's through its socket."`
	LoginPort     connection.Port `salt:"connection_port" doc:"Its port; by default the setting mysql.port."`
	LoginSocket   string          `salt:"connection_unix_socket" doc:"Its socket; by default the setting mysql.unix_socket."`
	LoginUser     string          `salt:"connection_user" doc:"The user to log in as; by default the setting mysql.user, or gosalt's own account."`
	LoginPassword string          `salt:"connection_pass" doc:"That user's password; by default the setting mysql.pass."`
	OptionFile    string          `salt:"connection_default_file" doc:"An option file whose group client fills in the rest, in place of the settings."`
	OptionGroup   string          `salt:"connection_default_group" doc:"Another group of that file to read."`

	_ args.Inert `salt:"connection_charset|connection_db|connection_conv|client_flags"`
}

// login is the settings that start with "mysql.".
type login struct {
	Host        string          `salt:"host"`
	Port        connection.Port `salt:"port"`
	Socket      string          `salt:"unix_socket"`
	User        string          `salt:"user"`
	Password    string          `salt:"pass"`
	OptionFile  string          `salt:"default_file"`
	OptionGroup string          `salt:"default_group"`
}

// options returns the client's options by name: the arguments, over the settings, over the option file.
func (s Server) options(env *minion.Env) (map[string]string, error) {
	l := login{s.LoginHost, s.LoginPort, s.LoginSocket, s.LoginUser, s.LoginPassword, s.OptionFile, s.OptionGroup}
	if s.OptionFile == "" {
		if err := connection.Complete(env, "mysql", "", &l); err != nil {
			return nil, err
		}
	}
	file := optionFile{view: env.View(), groups: clientGroups(l.OptionGroup), options: map[string]string{}}
	if err := file.read(l.OptionFile, 0); err != nil {
		return nil, err
	}
	given := map[string]string{
		"host": l.Host, "port": string(l.Port), "socket": l.Socket, "user": l.User, "password": l.Password,
	}
	for name, setting := range given {
		if setting != "" {
			file.options[name] = setting
		}
	}
	// As in the client library, localhost means the socket. The program would choose by the other options.
	if cmp.Or(file.options["host"], "localhost") == "localhost" {
		delete(file.options, "port")
	} else {
		delete(file.options, "socket")
	}
	return file.options, nil
}

func (s Server) place() string {
	if cmp.Or(s.LoginHost, "localhost") != "localhost" {
		return connection.Place(s.LoginHost, s.LoginPort, "3306")
	}
	usual := []string{"/run/mysqld/mysqld.sock", "/run/mysql/mysql.sock", "/lib/mysql/mysql.sock", "/tmp/mysql.sock"}
	if slices.Contains(usual, strings.TrimPrefix(s.LoginSocket, "/var")) {
		return ""
	}
	return s.LoginSocket
}

func (s Server) via() string { return fmt.Sprintf("%q", s) }

func program(view host.View) string {
	_, isMariaDB := host.Which(view, "mariadb")
	if _, isMySQL := host.Which(view, "mysql"); isMySQL && !isMariaDB {
		return "mysql"
	}
	return "mariadb"
}

// client runs a script through start, and tells the ways of not getting in apart. The script goes to the
// program's input, where binary mode keeps it from being taken for the client's own commands.
func (s Server) client(env *minion.Env, script string, start func(host.Command) (string, error)) (string, error) {
	options, err := s.options(env)
	if err != nil {
		return "", err
	}
	command := tool.Command(program(env.View()), "--no-defaults", "--batch", "--binary-mode",
		"--default-character-set=utf8mb4", "--connect-timeout=30")
	command.Argv = append(command.Argv, arguments(options)...)
	command.Unset = []string{"MYSQL_HOST", "MARIADB_HOST", "MYSQL_PWD"}
	if options["password"] != "" {
		command.Unset = command.Unset[:2]
		command.Env = []string{"MYSQL_PWD=" + options["password"]}
	}
	command.Stdin = script
	answer, err := start(command)
	if errors.Is(err, fs.ErrNotExist) {
		return "", connection.NoClient(env.View(), options["host"], fmt.Errorf("%w, and no mysql either", err))
	}
	failure, failed := errors.AsType[tool.Failure](err)
	if !failed {
		return answer, err
	}
	// MariaDB's client first repeats the statement, with any password in it.
	if starts := regexp.MustCompile(`(?m)^ERROR \d+`).FindAllStringIndex(failure.Stderr, -1); starts != nil {
		failure.Stderr = failure.Stderr[starts[len(starts)-1][0]:]
	}
	switch number, _, _ := strings.Cut(strings.TrimPrefix(failure.Stderr, "ERROR "), " "); {
	case number == "2002" || number == "2003":
		return "", connection.Down(env.View(), failure)
	case (number == "1045" || number == "1698") && !strings.Contains(failure.Stderr, " at line "):
		account := AccountName{User: cmp.Or(options["user"], "root"), Host: "localhost"}
		return "", connection.Refused(env.View(), s.Accounts().Thing(account.String()), failure)
	}
	return "", failure
}

// plainSQL makes quotes and backslashes mean the same on every server.
const plainSQL = "SET sql_mode = '';\n"

// ask returns the rows of all the queries of a script. NULL is that word.
func (s Server) ask(ctx context.Context, env *minion.Env, script string) ([][]string, error) {
	answer, err := s.client(env, plainSQL+script, func(command host.Command) (string, error) {
		command.Argv = append(command.Argv, "--skip-column-names")
		return tool.Ask(ctx, env.View(), command)
	})
	if err != nil {
		return nil, err
	}
	return parseRows(answer), nil
}

func parseRows(answer string) [][]string {
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\0`, "\x00")
	var rows [][]string
	for line := range strings.Lines(answer) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, field := range row {
			row[i] = unescape.Replace(field)
		}
		rows = append(rows, row)
	}
	return rows
}

// run stops at the first statement that fails.
func (s Server) run(ctx context.Context, env *minion.Env, h host.Host, statements ...string) error {
	_, err := s.client(env, plainSQL+strings.Join(statements, ";\n"), func(command host.Command) (string, error) {
		return tool.Run(ctx, h, command)
	})
	return err
}

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func literal(text string) string {
	return "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`, "\n", `\n`, "\r", `\r`).Replace(text) + "'"
}

// clause returns nothing for an empty operand.
func clause(keyword, operand string) string {
	if operand == "" {
		return ""
	}
	return " " + keyword + " " + literal(operand)
}
