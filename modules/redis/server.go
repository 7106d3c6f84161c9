package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
)

const usualPort = "6379"

// Server holds the arguments that choose a database.
type Server struct {
	Host     string          `salt:"host" doc:"The server; by default the setting redis.host, or this machine."`
	Port     connection.Port `salt:"port" doc:"Its port; by default the setting redis.port, or 6379."`
	DB       *int            `salt:"db" doc:"The database's number; by default the setting redis.db, or 0."`
	Password string          `salt:"password" doc:"The password; by default the setting redis.password."`
}

// Client is a Server with the settings filled in.
type Client struct {
	host, password string
	port           connection.Port
	db             int
}

func (s Server) Open(env *minion.Env) (Client, error) {
	if err := connection.Complete(env, "redis", "", &s); err != nil {
		return Client{}, err
	}
	client := Client{host: cmp.Or(s.Host, "127.0.0.1"), port: cmp.Or(s.Port, usualPort), password: s.Password}
	if s.DB != nil {
		client.db = *s.DB
	}
	return client, nil
}

// request is a command with its arguments.
type request []string

// command puts the requests on the program's input, since a value may be secret.
func (c Client) command(requests []request) host.Command {
	command := tool.Command("redis-cli", "--csv", "-h", c.host, "-p", string(c.port))
	if c.db != 0 {
		command.Argv = append(command.Argv, "-n", strconv.Itoa(c.db))
	}
	if c.password != "" {
		command.Env = []string{"REDISCLI_AUTH=" + c.password}
	}
	for _, words := range requests {
		command.Stdin += words[0]
		for _, word := range words[1:] {
			command.Stdin += " " + quote(word)
		}
		command.Stdin += "\n"
	}
	return command
}

func quote(word string) string {
	var quoted strings.Builder
	for _, char := range []byte(word) {
		if char < ' ' || char > '~' || char == '"' || char == '\\' {
			fmt.Fprintf(&quoted, `\x%02x`, char)
		} else {
			quoted.WriteByte(char)
		}
	}
	return `"` + quoted.String() + `"`
}

// reply is what a request gave, with nested lists flattened.
type reply []value.Value

func (r reply) at(i int) value.Value {
	if i >= len(r) {
		return value.None
	}
	return r[i]
}

func (r reply) number(i int) int64 {
	number, _ := strconv.ParseInt(value.Text(r.at(i)), 10, 64)
	return number
}

func (c Client) ask(ctx context.Context, view host.View, requests ...request) ([]reply, error) {
	result, err := view.Probe(ctx, c.command(requests))
	if result.Guessed {
		return nil, tool.ErrGuessed
	}
	return c.read(view, len(requests), result, err)
}

func (c Client) run(ctx context.Context, h host.Host, requests ...request) ([]reply, error) {
	result, err := h.Run(ctx, c.command(requests))
	return c.read(h, len(requests), result, err)
}

// read goes by the output, since the program exits with 0 whatever happens.
func (c Client) read(view host.View, requests int, result host.Result, err error) ([]reply, error) {
	complaint, _, _ := strings.Cut(strings.TrimSpace(result.Stderr), "\n")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, connection.NoClient(view, c.host, err)
	case err != nil:
		return nil, err
	case strings.HasPrefix(complaint, "Could not connect"):
		return nil, connection.Down(view, errors.New(complaint))
	case strings.Contains(complaint, "AUTH failed"), strings.HasPrefix(result.Stdout, `ERROR,"NOAUTH`):
		return nil, connection.Refused(view, host.Thing{}, errors.New(cmp.Or(complaint, "it wants a password")))
	case complaint != "":
		return nil, fmt.Errorf("redis-cli: %s", complaint)
	}
	var replies []reply
	for line := range strings.Lines(result.Stdout) {
		parsed, err := parseReply(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return nil, err
		}
		replies = append(replies, parsed)
	}
	if len(replies) != requests {
		return nil, fmt.Errorf("redis-cli gave %d replies to %d commands", len(replies), requests)
	}
	return replies, nil
}

// parseReply reads a line of quoted texts, numbers and NULLs.
func parseReply(line string) (reply, error) {
	if message, failed := strings.CutPrefix(line, "ERROR,"); failed {
		return nil, fmt.Errorf("the server said %s", message)
	}
	var items reply
	for line != "" {
		field, err := strconv.QuotedPrefix(line)
		if err != nil {
			field, _, _ = strings.Cut(line, ",")
		}
		line = strings.TrimPrefix(line[len(field):], ",")
		if text, err := strconv.Unquote(field); err == nil {
			items = append(items, value.Str(text))
		} else if number, err := strconv.ParseInt(field, 10, 64); err == nil {
			items = append(items, value.Int(number))
		} else {
			items = append(items, value.None)
		}
	}
	return items, nil
}
