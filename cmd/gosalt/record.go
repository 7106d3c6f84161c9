package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"syscall"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/minion/journal"
)

// attribute makes this machine record the command. The checkout is looked at while the command runs.
func attribute(ctx context.Context, site *project.Project, target *node.Node) {
	if !target.Host().RunMode().IsReal() {
		return
	}
	name := target.Env.Config.ID
	stamp := sync.OnceValue(func() journal.Stamp {
		from, _, _ := strings.Cut(os.Getenv("SSH_CONNECTION"), " ")
		if from == "" {
			from, _ = os.Hostname()
		}
		// An interrupted run is recorded too.
		revision := site.RecalledRevision(context.WithoutCancel(ctx))
		return journal.Stamp{Node: name, User: journal.Person(), From: from, Remotes: site.Remotes(), Revision: revision}
	})
	go stamp()
	target.Attribute(stamp)
}

// recorded concludes an apply that ends with err, and returns err. target may be nil.
func recorded(target *node.Node, err error) error {
	if target != nil {
		target.Conclude(err != nil && !errors.Is(err, exitChanged))
	}
	return err
}

// dropUmaskOfSudo keeps a person's umask, which sudo passes on, from deciding who can read root's files.
func dropUmaskOfSudo() {
	if os.Geteuid() == 0 && os.Getenv("SUDO_USER") != "" {
		syscall.Umask(0o022)
	}
}
