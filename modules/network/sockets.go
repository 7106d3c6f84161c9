package network

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type Netstat struct{}

func (*Netstat) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	listing, err := tool.Ask(ctx, h, tool.Command("ss", "-tunape"))
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	return parseSockets(listing), nil
}

// parseSockets gives ss's columns the names and the spelling of netstat's.
func parseSockets(listing string) *value.List {
	sockets := value.NewList()
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		if len(words) < 6 || words[0] != "tcp" && words[0] != "udp" {
			continue
		}
		between := func(start, end string) string {
			_, rest, _ := strings.Cut(strings.TrimSpace(line), start)
			found, _, _ := strings.Cut(rest, end)
			return found
		}
		socket := value.NewDict().With("proto", value.Str(words[0])).
			With("recv-q", value.Str(words[2])).With("send-q", value.Str(words[3])).
			With("local-address", value.Str(words[4])).With("remote-address", value.Str(words[5]))
		if words[0] == "tcp" {
			socket.With("state", value.Str(strings.NewReplacer("ESTAB", "ESTABLISHED", "-", "_").Replace(words[1])))
		}
		sockets.Append(socket.With("user", value.Str(cmp.Or(between(" uid:", " "), "0"))).
			With("inode", value.Str(between(" ino:", " "))).With("program", value.Str(between(`users:(("`, `"`))))
	}
	return sockets
}
