package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// sized is one of gosalt's commands on a generated input, which is timed at a size and at ten times that.
type sized struct {
	name, unit string
	size       int
	// lay writes a project of that size into a folder.
	lay func(dir string, size int) error
	// arguments and floor run in that folder. floor is a shell command that does only the reading, hashing,
	// writing and starting of processes that the job cannot avoid.
	arguments, floor string
	steps
}

// steps are shell commands that run untimed in a project's folder: one before the first run, and one before each.
type steps struct{ first, each string }

const mostGrowth = 12

const (
	readModel   = "find classes nodes formulas -type f -exec cat {} +"
	onStandIns  = "apply --ssh-config /dev/null --on *"
	startAgents = `ls nodes | xargs -P "$(nproc)" -n 1 sh -c 'exec ssh "$0" "$GOSALT version"'`
	readFiles   = "cat formulas/* out/*"
)

func growthWork() []sized {
	fresh := steps{each: "rm -rf root out; mkdir out"}
	return slices.Concat([]sized{
		{"apply, new files", "files", 500, layFiles, "apply files", "cp -r made/. out && sync -f out", fresh},
		{"apply, nothing to change", "files", 500, layFiles, "apply files", readFiles, steps{}},
		{"apply --test, new files", "files", 500, layFiles, "apply files --test", "cat formulas/*", fresh},
		{"call state.apply, nothing to change", "files", 500, layFiles, "call -c . state.apply files", readFiles, steps{}},
		{"apply, a chain of requisites", "states", 2000, layChain, "apply chain", "cat formulas/*", steps{}},
		{"apply --offline, a chain of requisites", "states", 2000, layChain, "apply chain --offline", "cat formulas/*", steps{}},
		{"render", "states", 2000, layChain, "render chain", "cat formulas/*", steps{}},
		{"apply, new file.recurse", "files", 1000, layTree, "apply tree", "cp -r formulas/tree/. out && sync -f out", fresh},
		{"apply, unchanged file.recurse", "files", 1000, layTree, "apply tree", "diff -r formulas/tree out", steps{}},
		{"apply, a new tar.gz", "MiB", 103, layArchive, "apply archive", "sha256sum formulas/*.gz && tar -xf formulas/*.gz -C out && sync -f out", fresh},
		{"apply, a new tar.xz", "files", 1000, layMembers, "apply archive", "sha256sum formulas/*.xz && tar -xf formulas/*.xz -C out && sync -f out", fresh},
		{"apply --on, new files", "nodes", 100, layStandIns, onStandIns, startAgents + " && " + readModel, fresh},
		{"apply --on, nothing to change", "nodes", 100, layStandIns, onStandIns, startAgents + " && find root -type f -exec cat {} +", steps{}},
		{"reclass --inventory", "nodes", 1000, layFleet, "reclass -b . -o json --inventory", readModel, steps{}},
		{"pillar KEY", "nodes", 1000, layFleet, "pillar s5:v1:name --node *", readModel, steps{}},
		{"explain KEY, one node", "nodes", 1000, layFleet, "explain s5:v1:bind --node node0", "find classes nodes formulas", steps{}},
		{"validate", "nodes", 300, layFleet, "validate", readModel, steps{}},
		{"diff, one line", "nodes", 100, layChange, "diff old .", readModel, steps{}},
		{"test", "tests", 100, layTests, "test", readModel, steps{}},
		{"heat validate", "servers", 100, layStack, "heat validate top.yaml", "cat *.yaml", steps{}},
		{"heat resolve", "servers", 100, layStack, "heat resolve top.yaml", "cat *.yaml", steps{}},
	}, upkeepWork(), crowdWork())
}

func (g sized) contender(ctx context.Context, gosalt, dir string, size int) (contender, error) {
	c := contender{argv: append([]string{gosalt}, strings.Fields(g.arguments)...), dir: dir}
	c.env = []string{"PATH=" + dir + "/bin:" + os.Getenv("PATH"), "GOSALT=" + gosalt, fmt.Sprint("SIZE=", size)}
	run := func(script string) error { return runScript(ctx, script, dir, c.env...) }
	if err := errors.Join(os.MkdirAll(dir+"/out", 0o755), g.lay(dir, size), run(g.first)); err != nil {
		return c, err
	}
	if g.each != "" {
		c.reset = func() error { return run(g.each) }
		return c, nil
	}
	_, err := c.once(ctx, os.DevNull)
	return c, err
}

// measure returns a line of the table. The sizes take turns, so that a change in the machine's speed falls on both.
func (g sized) measure(ctx context.Context, gosalt, dir string, budget time.Duration) (string, error) {
	lesser, errLesser := g.contender(ctx, gosalt, dir+"/small", g.size)
	greater, errGreater := g.contender(ctx, gosalt, dir+"/large", 10*g.size)
	if err := cmp.Or(errLesser, errGreater); err != nil {
		return "", err
	}
	runs := map[*contender][]timing{}
	for start := time.Now(); len(runs[&greater]) < 3 || isWorthRepeating(len(runs[&greater]), time.Since(start), 2*budget); {
		for _, c := range []*contender{&lesser, &greater, &lesser} {
			run, err := c.once(ctx, os.DevNull)
			if err != nil {
				return "", err
			}
			runs[c] = append(runs[c], run)
		}
	}
	small, large := medians(runs[&lesser]), medians(runs[&greater])
	greater.argv = []string{"sh", "-c", g.floor}
	floor, err := greater.measure(ctx, os.DevNull, budget/4)
	if err != nil {
		return "", err
	}
	longer := large.wall.Seconds() / small.wall.Seconds()
	bigger := float64(large.memoryKiB) / float64(small.memoryKiB)
	if max(longer, bigger) > mostGrowth {
		err = fmt.Errorf("it grew more than %d times", mostGrowth)
	}
	return fmt.Sprintf("| %s | %d %s | %s | %d MiB | %s | %s | %d MiB | %.1fx | %.1fx | %s |", g.name, g.size, g.unit,
		brief(small.wall), small.memoryKiB>>10, brief(large.wall), brief(large.cpu), large.memoryKiB>>10,
		longer, bigger, brief(floor.wall)), errors.Join(err, os.RemoveAll(dir))
}

const growthHeading = `| Command | Size | Wall | Memory | Wall at ten times | CPU | Memory | Time grew | Memory grew | Floor |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|`
