package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gosalt/internal/py/shellwords"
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
	top, script, count := "base:\n", "set -e\n", 0
	for _, pillar := range pillars {
		// The others are parts that these include.
		if text, _ := os.ReadFile(pillar); !strings.Contains(string(text), sls+":") {
			continue
		}
		id := strings.TrimSuffix(filepath.Base(pillar), ".sls")
		top, count = top+fmt.Sprintf("  %s: [%[1]s]\n", id), count+1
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
		{name: "gosalt", argv: []string{s.gosalt, "validate", sls, "-C", formula}, mayFail: true, result: checkedAtLeast(count)},
		{name: "Salt", program: "salt-call", argv: []string{"sh", "-c", script}},
	}
	settings := strings.Replace(minion(dir, "node1", formula), `/pillar"]`, fmt.Sprintf(`/pillar", %q]`, formula+"/tests/pillar"), 1)
	return contenders, writeFiles(dir, map[string]string{"minion": settings, "pillar/top.sls": top})
}

// checkedAtLeast makes sure that a run of validate which failed did so for its findings.
func checkedAtLeast(pillars int) func(string) (string, error) {
	return func(stdout string) (string, error) {
		printed, err := os.ReadFile(stdout)
		var checked int
		if summary := regexp.MustCompile(`(?m)^\d+ checked`).Find(printed); summary != nil {
			_, err = fmt.Sscanf(string(summary), "%d", &checked)
		}
		if err == nil && checked < pillars {
			err = fmt.Errorf("checked %d of %d pillars", checked, pillars)
		}
		return "", err
	}
}
