package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// editing is the input for the work that an author waits for between an edit and its effect.
type editing struct {
	site, sls, earlier string
}

func (e *editing) register() {
	flag.StringVar(&e.site, "site", "", "the `project` of many nodes to edit, compare and validate (default: a generated one)")
	flag.StringVar(&e.sls, "site-sls", "s25", "the one `formula` of that project to validate")
	flag.StringVar(&e.earlier, "earlier", "", "the `binary` of gosalt's first version, to time beside it")
}

const (
	generatedNodes = 300
	floorName      = "resolving all pillars twice"
	earlierName    = "gosalt's first version"
)

func (s *settings) editWork() []work {
	nearFloor := goal{peer: floorName, lead: 1.0 / 3, inCPU: true}
	faster := goal{peer: earlierName, lead: 4, inCPU: true}
	return []work{
		{"diff after an edit to one node", s.afterEdit(`(?m)^1 of \d+ nodes changed`, "diff"), nearFloor},
		{"validate --since after an edit to one node", s.afterEdit(`(?m)^\d+ checked: 0 errors`, "validate", "--since", "HEAD"), nearFloor},
		{"validate of one formula on all nodes", s.validateSite(s.editing.sls), faster},
		{"validate of all formulas on all nodes", s.validateSite(), faster},
	}
}

// lay copies or generates the site, and returns the files of its nodes.
func (e *editing) lay(site string) (nodes []string, err error) {
	if e.site == "" {
		err = layFleet(site, generatedNodes)
	} else {
		// Formulas hold links, which os.CopyFS refuses.
		err = errors.Join(exec.Command("cp", "-a", e.site+"/.", site).Run(), os.RemoveAll(site+"/.git"))
	}
	nodes, _ = filepath.Glob(site + "/nodes/*.yml")
	if len(nodes) == 0 {
		return nil, cmp.Or(err, errors.New("the site has no nodes/*.yml"))
	}
	return nodes, err
}

// afterEdit commits the site, and then gives its last node another address.
func (s *settings) afterEdit(wanted string, arguments ...string) func(string) ([]contender, error) {
	return func(dir string) ([]contender, error) {
		site := dir + "/site"
		nodes, err := s.editing.lay(site)
		if err != nil {
			return nil, err
		}
		commit := exec.Command("sh", "-ec", "git init -q; git add -A; git -c user.name=bench -c user.email=bench@example.org commit -qm site")
		commit.Dir = site
		if printed, err := commit.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("git: %w\n%s", err, printed)
		}
		twice := []string{"sh", "-ec", `"$0" pillar __reclass__:nodename; "$0" pillar __reclass__:nodename`, s.gosalt}
		return []contender{
			{name: "gosalt", argv: append([]string{s.gosalt}, arguments...), dir: site, result: printing(wanted)},
			{name: floorName, argv: twice, dir: site},
		}, changeAddress(nodes[len(nodes)-1])
	}
}

func changeAddress(node string) error {
	text, err := os.ReadFile(node)
	address := regexp.MustCompile(`address: [\d.]+`).Find(text)
	if address == nil {
		return cmp.Or(err, fmt.Errorf("%s has no address to change", node))
	}
	return os.WriteFile(node, []byte(strings.Replace(string(text), string(address), "address: 10.99.99.99", 1)), 0o644)
}

func printing(wanted string) func(string) (string, error) {
	return func(stdout string) (string, error) {
		printed, err := os.ReadFile(stdout)
		if err == nil && !regexp.MustCompile(wanted).Match(printed) {
			err = fmt.Errorf("its output does not match %s", wanted)
		}
		return "", err
	}
}

// validateSite compares no results, since the first version looks for fewer faults.
func (s *settings) validateSite(sls ...string) func(string) ([]contender, error) {
	return func(dir string) ([]contender, error) {
		nodes, err := s.editing.lay(dir + "/site")
		arguments := append([]string{"validate", "-C", dir + "/site"}, sls...)
		contenders := []contender{{name: "gosalt", argv: append([]string{s.gosalt}, arguments...), mayFail: true, result: checkedAtLeast(len(nodes))}}
		if s.editing.earlier != "" {
			contenders = append(contenders, contender{name: earlierName, argv: append([]string{s.editing.earlier}, arguments...), mayFail: true})
		}
		return contenders, err
	}
}
