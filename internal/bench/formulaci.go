package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gosalt/internal/shellwords"
)

// formulaCI sets one `gosalt validate` beside the calls that salt-formulas' own test scripts make: for each
// test pillar, one to set a grain, one to compile, and one for each template in the folder meta.
func (s *settings) formulaCI(dir string) ([]contender, error) {
	formula, err := filepath.Abs(s.formula)
	if err != nil {
		return nil, err
	}
	pillars, _ := filepath.Glob(formula + "/tests/pillar/*.sls")
	templates, _ := filepath.Glob(filepath.Join(formula, s.sls, "meta/*"))
	top, script := "base:\n", "set -e\n"
	for _, pillar := range pillars {
		// The others are parts that these include.
		if text, _ := os.ReadFile(pillar); !strings.Contains(string(text), s.sls+":") {
			continue
		}
		id := strings.TrimSuffix(filepath.Base(pillar), ".sls")
		top += fmt.Sprintf("  %s: [%[1]s]\n", id)
		calls := [][]string{{"grains.set", "noservices", "False", "force=True"}, {"state.show_sls", s.sls}}
		for _, template := range templates {
			calls = append(calls, []string{"cp.get_template", template, dir + "/rendered"})
		}
		for _, call := range calls {
			script += shellwords.Join(append([]string{"salt-call", "--local", "-c", dir, "--id", id}, call...)) + "\n"
		}
	}
	// Salt's calls look for fewer faults, so there are no results to compare, and gosalt may well find some.
	contenders := []contender{{name: "gosalt", argv: []string{s.gosalt, "validate", s.sls, "-C", formula}, mayFail: true}}
	if _, err := exec.LookPath("salt-call"); err == nil {
		contenders = append(contenders, contender{name: "Salt", argv: []string{"sh", "-c", script}})
	} else {
		fmt.Fprintln(os.Stderr, "  salt-call is not on PATH")
	}
	settings := strings.Replace(minion(dir, "node1", formula), `/pillar"]`, fmt.Sprintf(`/pillar", %q]`, formula+"/tests/pillar"), 1)
	return contenders, writeFiles(dir, map[string]string{"minion": settings, "pillar/top.sls": top})
}
