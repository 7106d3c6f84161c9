package nftables

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// keep lets undo put the whole table back in one transaction. The members of its sets come and go, and count as no change.
func (e *Edit) keep(ctx context.Context, h host.Host) {
	name := e.at.TableName()
	h.Keep(ctx, Tables().Thing(name), func() (host.Reversal, error) {
		listing, err := tool.Ask(ctx, h, tool.Command("nft", "--stateless", "list table "+name))
		if tool.Said(err, "No such file or directory") {
			err = nil
		}
		look := tool.Command("nft", "--stateless", "--terse", "list table "+name)
		restore := tool.Command("nft", "--file", "-")
		restore.Stdin = "add table " + name + "\ndelete table " + name + "\n" + listing + "\n"
		return host.Reversal{Look: host.Action{Command: &look}, Back: host.Running(restore), Access: true}, err
	})
}
