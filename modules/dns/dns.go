// Package dns is the execution functions of Salt's dig and dnsutil.
package dns

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/grains"
)

func Functions() []modules.Definition {
	definitions := []modules.Definition{
		modules.Define[Serial]("dnsutil.serial", "Returns a zone's serial number, which it keeps in a grain."),
	}
	for _, record := range []string{"A", "AAAA"} {
		query := Query{record: record}
		definitions = append(definitions, modules.Definition{
			Name: "dig." + record, Doc: "Returns the " + record + " records of a name, from the program dig.",
			New: func() modules.Function { return &Dig{query} },
		}, modules.Definition{
			Name: "dnsutil." + record, Doc: "Returns the " + record + " records of a name, from /etc/hosts or DNS.",
			New: func() modules.Function { return &Resolve{query} },
		})
	}
	return definitions
}

// Query asks for the addresses of a name.
type Query struct {
	Host   string `salt:"host,required" doc:"The name."`
	Server string `salt:"nameserver" doc:"The server to ask; by default the machine's own."`

	record string
}

// Resolve is dnsutil.A and dnsutil.AAAA.
type Resolve struct{ Query }

func (r *Resolve) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	addresses, err := h.LookupDNS(ctx, host.Question{Type: r.record, Name: r.Host, Server: r.Server})
	return value.Strings(addresses), err
}

// Dig is dig.A and dig.AAAA.
type Dig struct{ Query }

func (d *Dig) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if d.Host == "" || strings.ContainsAny(d.Host[:1], "-+@") {
		return nil, fmt.Errorf("%q is not a host name", d.Host)
	}
	argv := []string{"dig", "+short", d.Host, d.record}
	if d.Server != "" {
		argv = append(argv, "@"+d.Server)
	}
	listing, err := tool.Ask(ctx, h, tool.Command(argv...))
	addresses := value.NewList()
	if failure, ok := errors.AsType[tool.Failure](err); ok {
		env.Log.WarnContext(ctx, fmt.Sprintf("dig exited with status %d, so %s counts as having no address", failure.Status, d.Host))
		return addresses, nil
	}
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	for line := range strings.Lines(listing) {
		if _, err := netip.ParseAddr(strings.TrimSpace(line)); err == nil {
			addresses.Append(value.Str(strings.TrimSpace(line)))
		}
	}
	return addresses, nil
}

type Serial struct {
	Zone   string `salt:"zone" doc:"The zone, which names the grain."`
	Update bool   `salt:"update" doc:"Raise the number, and keep it."`
}

func (s *Serial) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	grain := "dnsserial"
	if s.Zone != "" {
		grain += "_" + s.Zone
	}
	stored := env.Grains.Field(grain)
	next := time.Now().Format("20060102") + "01"
	if value.Truth(stored) && !s.Update {
		return stored, nil
	}
	if !s.Update {
		return value.Str(next), nil
	}
	if value.Truth(stored) {
		last, err := strconv.ParseInt(value.Text(stored), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the grain %s is not a number", grain)
		}
		today, _ := strconv.ParseInt(next, 10, 64)
		next = strconv.FormatInt(max(last+1, today), 10)
	}
	return value.Str(next), grains.Store(env, h, grains.Change{Name: grain, Value: value.Str(next)})
}
