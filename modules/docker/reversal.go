package docker

import (
	"context"
	"reflect"
	"regexp"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

func exactly(name string) string { return "--filter=name=^/?" + regexp.QuoteMeta(name) + "$" }

// reverseContainer cannot bring back one that is removed or replaced: what it had written is gone.
func reverseContainer(_ context.Context, _ *minion.Env, _ host.Host, change record.Change[Container]) (host.Reversal, error) {
	look := client("container", "ls", "--all", "--no-trunc", "--format={{.ID}} {{.State}}", exactly(change.Name))
	old, now := change.Old, change.New
	switch {
	case old == nil:
		return host.Stepping(look, client("rm", "--force", change.Name)), nil
	case now == nil || now.ID != old.ID:
		return host.Reversal{Lost: "the old one is gone"}, nil
	case !reflect.DeepEqual(now.Networks, old.Networks):
		return host.Reversal{Lost: host.NotKept}, nil
	}
	verbs := map[[2]State][]string{
		{Running, Stopped}: {"start"}, {Running, Paused}: {"unpause"}, {Stopped, Running}: {"stop"},
		{Paused, Running}: {"pause"}, {Paused, Stopped}: {"start", "pause"},
	}
	reversal := host.Stepping(look)
	for _, verb := range verbs[[2]State{old.Status(), now.Status()}] {
		reversal.Back = append(reversal.Back, host.Asking(client(verb, change.Name)))
	}
	return reversal, nil
}

func reverseImage(_ context.Context, _ *minion.Env, _ host.Host, change record.Change[Image]) (host.Reversal, error) {
	look := client("image", "ls", "--quiet", "--no-trunc", change.Name)
	switch {
	case change.Old == nil:
		return host.Stepping(look, client("rmi", change.Name)), nil
	case change.New == nil:
		return host.Reversal{Lost: host.DataIsGone}, nil
	}
	return host.Stepping(look, client("tag", change.Old.ID, change.Name)), nil
}

// KeepNetwork tells gosalt undo of a change to a network, which back takes back.
func KeepNetwork(ctx context.Context, h host.Host, name Name, back Change) {
	h.Keep(ctx, Networks().Thing(string(name)), func() (host.Reversal, error) {
		const format = "{{.Driver}} {{.Internal}} {{json .IPAM}} {{json .Options}} {{json .Labels}} {{len .Containers}}"
		reversal := host.Stepping(client("network", "inspect", "--format="+format, string(name)))
		reversal.Look.MayFail = true
		var err error
		reversal.Back, err = host.Capture(h, func(h host.Host) error { return back(ctx, h) })
		return reversal, err
	})
}
