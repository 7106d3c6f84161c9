package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// standIn runs the remote command, which is ssh's last argument, on this machine.
const standIn = "#!/bin/sh\nfor command; do :; done\nexec sh -c \"$command\"\n"

// measureMemory gives every node a real gosalt, which works below a temporary folder of its own.
func (b *bench) measureMemory(ctx context.Context) error {
	var parameters strings.Builder
	fmt.Fprintf(&parameters, `  folder: ${gosalt:settings:root_dir}/site
  gosalt:
    ssh: {sudo: false, cache: %[1]s/cache}
    settings: {root_dir: "%[1]s/root/${_reclass_:name:full}"}
  filler:
`, b.dir)
	for i := range b.pillarKeys {
		fmt.Fprintf(&parameters, "    setting_%d: https://${_reclass_:name:full}.example.org/a/path/of/usual/length\n", i)
	}
	files := b.project(nodeNames(b.standIns), parameters.String())
	files["bin/ssh"] = standIn
	if err := b.write(files); err != nil {
		return err
	}
	fmt.Printf("| %d stand-ins, %d files and %d pillar keys each | Wall time | Peak memory |\n|---|--:|--:|\n", b.standIns, b.files, b.pillarKeys)
	for _, run := range []struct{ name, flag string }{{"every file is new", "--verbose"}, {"nothing to change", "--exit-code"}} {
		command := exec.CommandContext(ctx, b.gosalt, "apply", "-C", b.dir, "--ssh-config", os.DevNull, "--on", "*", run.flag)
		command.Env = append(os.Environ(), "PATH="+filepath.Join(b.dir, "bin")+":"+os.Getenv("PATH"))
		start := time.Now()
		if _, err := output(command); err != nil {
			return err
		}
		// This is the peak of the largest process, and so at least the controller's.
		fmt.Printf("| %s | %.0f s | %d MiB |\n", run.name, time.Since(start).Seconds(), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
	}
	return nil
}
