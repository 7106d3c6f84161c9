package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
)

const testnode = "testdata/testnode/testnode"

// lab drives test nodes. After the first failure it does nothing more.
type lab struct {
	ctx context.Context
	err error
}

// run calls testnode, and returns what it prints.
func (l *lab) run(arguments ...string) string {
	if l.err != nil {
		return ""
	}
	command := exec.CommandContext(l.ctx, testnode, arguments...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		l.err = fmt.Errorf("testnode %s: %w", arguments[0], err)
	}
	return string(printed)
}

func (l *lab) install(node string, packages ...string) {
	l.run(append([]string{"exec", node, "sh", "-c", `apt-get update -qq && apt-get install -qqy "$@" >/dev/null 2>&1`, "sh"}, packages...)...)
}

// removeNodes ends the nodes of this run, even if that was interrupted.
func removeNodes() error {
	nodes := lab{ctx: context.Background()}
	nodes.run("down", "--all")
	return nodes.err
}
