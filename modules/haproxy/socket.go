package haproxy

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// name is that of a proxy or a server. With a semicolon or a line break it would be a second command.
type name string

func (n *name) DecodeArg(given value.Value) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:"
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if text != string(everyBackend) && (text == "" || strings.Trim(text, allowed) != "") {
		return fmt.Errorf("a name in HAProxy consists of letters, digits and -_.: unlike %q", text)
	}
	*n = name(text)
	return nil
}

const everyBackend name = "*"

type admin struct {
	Socket host.Path `salt:"socket" doc:"The stats socket. By default the first there is of /var/run/haproxy.sock, /run/haproxy/admin.sock and /var/lib/haproxy/stats."`
}

func (a admin) path(view host.FileView) host.Path {
	if a.Socket != "" {
		return a.Socket
	}
	usual := []host.Path{"/var/run/haproxy.sock", "/run/haproxy/admin.sock", "/var/lib/haproxy/stats"}
	for _, path := range usual {
		if sysconf.Exists(view, path) {
			return path
		}
	}
	return usual[0]
}

func (a admin) ask(ctx context.Context, view host.View, command string) (string, error) {
	answer, err := view.AskSocket(ctx, a.path(view), command+"\n")
	return strings.TrimSpace(answer), err
}

// tell gives an order, to which HAProxy says nothing unless it refuses.
func (a admin) tell(ctx context.Context, h host.Host, command string) error {
	answer, err := h.TellSocket(ctx, a.path(h), command+"\n")
	if err != nil {
		return err
	}
	if strings.TrimSpace(answer) != "" {
		return refusal(command, answer)
	}
	return nil
}

func refusal(command, answer string) error {
	reason, _, _ := strings.Cut(strings.TrimSpace(answer), "\n")
	if strings.HasPrefix(reason, "Permission denied") {
		reason += "; its stats socket needs level admin"
	}
	return fmt.Errorf("HAProxy refused %q: %s", command, reason)
}
