package iptables

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// keep lets undo put a whole chain back in one step, so that no order of rules can cut a connection half-way.
func (a Address) keep(ctx context.Context, h host.Host) {
	h.Keep(ctx, Chains(a.Family).Thing(a.Name()), func() (host.Reversal, error) {
		list := a.command("-S")
		reversal := host.Reversal{Look: host.Action{Command: &list}, Access: true}
		listing, err := tool.Ask(ctx, h, list)
		if tool.Exited(err, 1) && !a.IsBuiltIn() {
			reversal.Back = host.Running(a.command("-F"), a.command("-X"))
			return reversal, nil
		}
		// Declaring a chain of one's own creates or empties it.
		start := "-F " + string(a.Chain) + "\n"
		if !a.IsBuiltIn() {
			start = ":" + string(a.Chain) + " - [0:0]\n"
			_, listing, _ = strings.Cut(listing, "\n")
		}
		restore := tool.Command(a.Family.program()+"-restore", "--wait", "--noflush")
		restore.Stdin = "*" + string(a.Table) + "\n" + start + strings.TrimSpace(listing) + "\nCOMMIT\n"
		reversal.Back = host.Running(restore)
		return reversal, err
	})
}
