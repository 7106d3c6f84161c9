package nftables

import (
	"context"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// keep lets undo put the whole table back in one transaction. The members of its sets come and go, and count as no change.
func (e *Edit) keep(ctx context.Context, h host.Host) {
	name := e.at.TableName()
	h.Keep(ctx, Tables().Thing(name), func() (host.Reversal, error) {
		look := tool.Command("nft", "--stateless", "--terse", "list table "+name)
		listing, err := h.Probe(ctx, tool.Command("nft", "--stateless", "list table "+name))
		switch {
		case err != nil:
			return host.Reversal{Access: true}, err
		case listing.Status != 0 && !strings.Contains(listing.Stderr, "No such file or directory"):
			return host.Reversal{Access: true}, tool.Failure{Program: "nft", Result: listing}
		case isOfIptables(listing) && e.back == nil:
			return host.Reversal{Lost: "nft cannot write back the rules that iptables has in it", Access: true}, nil
		case isOfIptables(listing):
			return host.Reversal{Look: host.Asking(look), Back: host.Running(*e.back), Step: true, Access: true}, nil
		}
		restore := tool.Command("nft", "--file", "-")
		restore.Stdin = "add table " + name + "\ndelete table " + name + "\n" + listing.Stdout + "\n"
		return host.Reversal{Look: host.Asking(look), Back: host.Running(restore), Access: true}, nil
	})
}

// isOfIptables reports whether a table has rules with iptables' extensions, as Docker's have. nft refuses its own listing
// of some, and makes other rules of the rest. Before 1.0.6 it gives no warning.
func isOfIptables(listing host.Result) bool {
	return strings.Contains(listing.Stderr, "iptables-nft") || strings.Contains(listing.Stdout, "# xt_")
}

// deletingNewer removes the rules that a chain has got since it had these. A table's handles only grow.
func deletingNewer(at Address, rules []Rule) host.Command {
	const script = `for handle in $(nft --handle list chain $0 | sed -n 's/^\t\t.* # handle //p'); do
	[ "$handle" -le "$1" ] || nft delete rule $0 handle "$handle" || exit
done`
	newest := 0
	for _, rule := range rules {
		newest = max(newest, rule.Handle)
	}
	return tool.Command("sh", "-c", script, at.String(), strconv.Itoa(newest))
}
