package familytest

import (
	"context"
	"strings"

	"gosalt/internal/host"
)

func (t *tape) socketKey(socket host.Path, request string) string {
	return t.key(string(socket), strings.TrimSpace(request))
}

func (p *player) AskSocket(_ context.Context, socket host.Path, request string) (string, error) {
	answer := p.next(p.tape.socketKey(socket, request))
	return answer.output(), answer.err()
}

func (p *player) TellSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	defer p.count()
	return p.AskSocket(ctx, socket, request)
}

func (r *recorder) AskSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	answer, err := r.Host.AskSocket(ctx, socket, request)
	r.keep(r.tape.socketKey(socket, request), newReply(0, answer, "", err))
	return answer, err
}

func (r *recorder) TellSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	answer, err := r.Host.TellSocket(ctx, socket, request)
	r.keep(r.tape.socketKey(socket, request), newReply(0, answer, "", err))
	r.tape.effects++
	return answer, err
}
