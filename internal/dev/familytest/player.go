package familytest

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
)

// player is a machine in memory that passes for a real one. Its files, accounts, packages and units are
// an overlay's, and its programs and servers answer from a tape.
type player struct {
	*overlay.Overlay
	t      *testing.T
	tape   *tape
	played map[string]int
	runs   uint64
}

func newPlayer(t *testing.T, s *scenario, recorded *tape) *player {
	system, err := image.Builtin(s.system)
	require.NoError(t, err)
	p := &player{Overlay: overlay.New(image.New(system), overlay.Options{}), t: t, tape: recorded, played: map[string]int{}}
	require.NoError(t, s.give(p))
	require.NoError(t, recorded.Start.put(p))
	return p
}

func (*player) RunMode() host.RunMode              { return host.Real }
func (*player) IsStandIn(host.Path) bool           { return false }
func (*player) Unforeseen() []host.Effect          { return nil }
func (*player) Opaquely(effect func() error) error { return effect() }
func (p *player) Generation() uint64               { return p.Overlay.Generation() + p.runs }

func (p *player) next(key string) reply {
	replies := p.tape.Replies[key]
	if len(replies) == 0 {
		p.t.Errorf("no reply is recorded for %q; record anew with GOSALT_TESTNODE=1 GOSALT_RECORD=1", key)
		return reply{Error: "no reply is recorded"}
	}
	p.played[key]++
	return replies[min(p.played[key], len(replies))-1]
}

func (p *player) Probe(_ context.Context, command host.Command) (host.Result, error) {
	answer := p.next(p.tape.commandKey(command))
	return host.Result{Status: answer.Status, Stdout: answer.output(), Stderr: answer.Stderr}, errors.Join(answer.err(), answer.Files.put(p))
}

func (p *player) Run(ctx context.Context, command host.Command) (host.Result, error) {
	defer p.count()
	return p.Probe(ctx, command)
}

func (p *player) Query(_ context.Context, request host.Request) (host.Response, error) {
	answer := p.next(p.tape.requestKey(request))
	return host.Response{Status: answer.Status, Body: []byte(answer.output())}, answer.err()
}

func (p *player) Send(ctx context.Context, request host.Request) (host.Response, error) {
	defer p.count()
	return p.Query(ctx, request)
}

func (p *player) count() {
	p.tape.effects++
	p.runs++
}

func (p *player) Download(_ context.Context, download host.Download) (host.Content, error) {
	answer := p.next(p.tape.key("download", download.URL))
	return host.Bytes(answer.output()), answer.err()
}
