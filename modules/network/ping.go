package network

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

type Ping struct {
	Host    string      `salt:"host,required" doc:"A name or an address."`
	Timeout value.Value `salt:"timeout" doc:"Seconds to wait for each answer."`
	Boolean bool        `salt:"return_boolean" doc:"Return whether it answered, in place of ping's output."`

	seconds int
}

func (p *Ping) Validate() error {
	if value.Truth(value.OrNone(p.Timeout)) {
		if err := args.Decode(&p.seconds, p.Timeout); err != nil {
			return fmt.Errorf("timeout: %w", err)
		}
	}
	return sysconf.OneWord("host", p.Host)
}

func (p *Ping) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	argv := []string{"ping", "-c", "4"}
	if p.seconds > 0 {
		argv = append(argv, "-W", strconv.Itoa(p.seconds))
	}
	result, err := h.Probe(ctx, host.Command{Argv: append(argv, p.Host), MergeStderr: true})
	if err != nil {
		return nil, err
	}
	if p.Boolean {
		return value.Bool(result.Status == 0), nil
	}
	return value.Str(strings.TrimSpace(result.Stdout)), nil
}
