// Command bench times gosalt beside whichever of salt-call, reclass, cf-agent and ansible-playbook are on PATH,
// and fails unless their results agree and each goal is met. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

type settings struct {
	// ctx ends when the benchmark is interrupted.
	ctx context.Context

	gosalt, only                   string
	budget                         time.Duration
	formula, model, node, sls      string
	inventories, nodeinfoOfNode    []string
	checkouts                      []string
	nodePeers, nodePackages, chart string
	editing                        editing
	familySize                     int
	growth, withNodes              bool
}

func main() {
	var s settings
	flag.StringVar(&s.gosalt, "gosalt", "", "the `binary` to time (default: build ./cmd/gosalt)")
	flag.StringVar(&s.only, "only", "", "run only the work whose name matches this `regexp`")
	flag.DurationVar(&s.budget, "budget", 3*time.Second, "repeat each command for this long")
	flag.StringVar(&s.formula, "formula", "formulas", "the file `root` of the formula to compile")
	flag.StringVar(&s.sls, "sls", "kubernetes", "the `SLS` to compile")
	flag.StringVar(&s.model, "model", "", "the reclass `inventory` for that formula (default: the shipped one)")
	flag.StringVar(&s.node, "node", "default", "the `node` of that inventory")
	flag.Func("inventory", "a whole `inventory` to resolve (repeatable; default: a generated one)", appendTo(&s.inventories))
	flag.Func("nodeinfo", "one node to resolve, as `inventory/nodename` (repeatable; default: a generated one)", appendTo(&s.nodeinfoOfNode))
	flag.Func("ci", "a formula with tests/pillar to validate, as `checkout/sls` (repeatable)", appendTo(&s.checkouts))
	flag.BoolVar(&s.growth, "growth", false, "instead, time each command at two sizes")
	flag.BoolVar(&s.withNodes, "nodes", false, "also time the work that takes test nodes, as root")
	flag.StringVar(&s.nodePeers, "node-peers", "", "a `folder` with bin/salt-call to bind into the test node")
	flag.StringVar(&s.nodePackages, "node-packages", "", "the Debian `packages` that Salt needs there")
	flag.IntVar(&s.familySize, "family-size", 20, "how many `states` of each family to apply there")
	flag.StringVar(&s.chart, "chart", "", "draw the leads into this SVG `file`")
	s.editing.register()
	flag.Parse()
	var stop func()
	s.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func appendTo(list *[]string) func(string) error {
	return func(text string) error {
		*list = append(*list, text)
		return nil
	}
}

func (s *settings) run() error {
	only, err := regexp.Compile(s.only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "gosalt-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := s.build(dir); err != nil {
		return err
	}
	if s.growth {
		return s.measureGrowth(dir, only)
	}
	return s.measurePeers(dir, only)
}

func (s *settings) measureGrowth(dir string, only *regexp.Regexp) (err error) {
	fmt.Println(growthHeading)
	for i, job := range growthWork() {
		if !only.MatchString(job.name) || s.ctx.Err() != nil {
			continue
		}
		line, failure := job.measure(s.ctx, s.gosalt, filepath.Join(dir, fmt.Sprint(i)), s.budget)
		fmt.Println(line)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", job.name, failure))
		}
	}
	return err
}

func (s *settings) measurePeers(dir string, only *regexp.Regexp) (err error) {
	var rows []row
	table := peerHeading + "\n"
	if s.withNodes {
		if err := os.Setenv("TESTNODE_LAB", fmt.Sprint("bench-", os.Getpid())); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, removeNodes()) }()
		if packages := s.packagesFor(only); len(packages) > 0 {
			var more string
			more, err = s.onNode(packages)
			table += more
		}
	}
	for i, job := range s.work() {
		if !only.MatchString(job.name) || s.ctx.Err() != nil {
			continue
		}
		fmt.Fprintln(os.Stderr, "timing", job.name)
		measured, failure := job.measure(s.ctx, filepath.Join(dir, fmt.Sprint(i)), s.budget)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", job.name, failure))
			continue
		}
		rows, table = append(rows, measured), table+measured.String()
	}
	fmt.Print(table)
	// Comparing comes last: Linux counts this process's own peak memory into that of each child.
	for _, measured := range rows {
		err = errors.Join(err, measured.check(), measured.missed())
	}
	if s.chart != "" {
		err = errors.Join(err, os.WriteFile(s.chart, []byte(chart(table)), 0o644))
	}
	return err
}

func (s *settings) build(dir string) (err error) {
	if s.gosalt != "" {
		s.gosalt, err = filepath.Abs(s.gosalt)
		return err
	}
	s.gosalt = filepath.Join(dir, "gosalt")
	build := exec.Command("go", "build", "-o", s.gosalt, "./cmd/gosalt")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return build.Run()
}
