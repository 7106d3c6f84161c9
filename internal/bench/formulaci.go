package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gosalt/internal/shellwords"
)

// formulaCI sets one `gosalt validate` beside the calls that salt-formulas' own test scripts make: for each
// test pillar, one to set a grain, one to compile, and one for each template in the folder meta.
// The folder of states lies in the formula's checkout.
func (s *settings) formulaCI(states string) func(string) ([]contender, error) {
	return func(dir string) ([]contender, error) {
		states, err := filepath.Abs(states)
		if err != nil {
			return nil, err
		}
		return s.formulaCalls(dir, filepath.Dir(states), filepath.Base(states))
	}
}

func (s *settings) formulaCalls(dir, formula, sls string) ([]contender, error) {
	pillars, _ := filepath.Glob(formula + "/tests/pillar/*.sls")
	templates, _ := filepath.Glob(filepath.Join(formula, sls, "meta/*"))
	top, script := "base:\n", "set -e\n"
	for _, pillar := range pillars {
		// The others are parts that these include.
		if text, _ := os.ReadFile(pillar); !strings.Contains(string(text), sls+":") {
			continue
		}
		id := strings.TrimSuffix(filepath.Base(pillar), ".sls")
		top += fmt.Sprintf("  %s: [%[1]s]\n", id)
		calls := [][]string{{"grains.set", "noservices", "False", "force=True"}, {"state.show_sls", sls}}
		for _, template := range templates {
			calls = append(calls, []string{"cp.get_template", template, dir + "/rendered"})
		}
		for _, call := range calls {
			script += shellwords.Join(append([]string{"salt-call", "--local", "-c", dir, "--id", id}, call...)) + "\n"
		}
	}
	// Salt's calls look for fewer faults, so there are no results to compare, and gosalt may well find some.
	contenders := []contender{
		{name: "gosalt", argv: []string{s.gosalt, "validate", sls, "-C", formula}, mayFail: true},
		{name: "Salt", program: "salt-call", argv: []string{"sh", "-c", script}},
	}
	settings := strings.Replace(minion(dir, "node1", formula), `/pillar"]`, fmt.Sprintf(`/pillar", %q]`, formula+"/tests/pillar"), 1)
	return contenders, writeFiles(dir, map[string]string{"minion": settings, "pillar/top.sls": top})
}
