// Command gosalt applies Salt formulas to a node, with pillar from a reclass model. Under the names
// salt-call, salt, salt-ssh, salt-run and reclass it takes those programs' command lines.
//
// Each command has a file of its name, which holds its flags and output. The work is done in engine/project,
// engine/node and internal/command.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"gosalt/internal/command/fleet/agent"
	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/diag"
)

func main() {
	heap := prepareHeap(os.Args)
	dropUmaskOfSudo()
	// The first signal ends the run cleanly; after it, the default is back and a second one kills.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	status := run(ctx, os.Args, os.Stdout, os.Stderr)
	runtime.KeepAlive(heap)
	os.Exit(status)
}

func run(ctx context.Context, argv []string, stdout, stderr io.Writer) int {
	arguments := argv[1:]
	switch name := filepath.Base(argv[0]); name {
	case "salt-call":
		arguments = append([]string{"call"}, arguments...)
	case "reclass", "salt", "salt-ssh", "salt-run":
		arguments = append([]string{name}, arguments...)
	}
	// The drop-in command lines have flags of their own, and skip the cost of building the native ones.
	if len(arguments) > 0 {
		switch arguments[0] {
		case "call":
			return runCall(ctx, arguments[1:], stdout, stderr)
		case "reclass":
			return runReclass(ctx, arguments[1:], stdout, stderr)
		case "salt", "salt-ssh", "salt-run":
			return masterProgram(arguments[0]).run(ctx, arguments[1:], stdout, stderr)
		case ssh.AgentCommand:
			if err := agent.Serve(ctx); err != nil {
				printFaults(stderr, "", diag.Split(err))
				return int(exitFailed)
			}
			return 0
		}
	}
	return runNative(ctx, arguments, stdout, stderr)
}
