package agent

import (
	"fmt"

	"gosalt/engine/node"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/host"
	"gosalt/internal/host/linux"
	"gosalt/internal/minion/journal"
)

// readJournal needs neither the pillar nor the files.
func readJournal(task *wire.Task, done *wire.Done) (err error) {
	book := journal.Open(host.Path(task.Words[0]))
	machine := linux.New(linux.Options{})
	switch {
	case task.Kind == wire.Standing:
		done.Standing, err = book.Standing(machine)
	case task.OnlyChanges:
		done.Runs, err = book.History(machine, task.Runs)
	default:
		done.Runs, err = book.Runs(machine, task.Runs)
	}
	if err != nil && len(done.Runs) > 0 {
		done.Warnings = wire.Faults{{Message: err.Error()}}
		return nil
	}
	return err
}

// checkName keeps a command from a machine that the project knows as another node.
func (a *agent) checkName(target *node.Node) error {
	standing, _ := journal.Open(target.Env.Config.StateDir()).Standing(target.Host()) // a damaged file blocks no run
	if standing.Last == nil || standing.Last.Node == "" || standing.Last.Node == a.start.Node {
		return nil
	}
	return fmt.Errorf("what is left of the pillar leads to the node %s; mend the pillar first", standing.Last.Node)
}

// askToLeave lets the controller refuse to take the node from one commit to another.
func (a *agent) askToLeave(target *node.Node, task *wire.Task, preview bool) error {
	if task.Stamp.Commit == "" {
		return nil
	}
	standing, _ := journal.Open(target.Env.Config.StateDir()).Standing(target.Host()) // a damaged file blocks no run
	if standing.Has.Commit == "" || standing.Has.Commit == task.Stamp.Commit {
		return nil
	}
	_, err := a.ask(wire.FromNode{Leaving: &wire.Leaving{Revision: standing.Has, Preview: preview}})
	return err
}
