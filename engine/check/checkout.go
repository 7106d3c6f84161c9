package check

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/engine/node"
	"gosalt/internal/jinja"
	"gosalt/internal/pattern"
)

// pillars returns a subject for each pillar that a checkout carries.
func (s Scope) pillars(project *node.Project) ([]Subject, error) {
	if len(s.SLS) > 0 {
		return s.pillarsFor(project)
	}
	if s.SLS = FormulaOf(project); len(s.SLS) > 0 {
		return s.pillarsFor(project)
	}
	// Without an init.sls, a formula's files are alternatives.
	var all []Subject
	for _, sls := range statesOf(project, "*/*.sls") {
		s.SLS = []string{sls}
		subjects, err := s.pillarsFor(project)
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			subject.Name, subject.piece = sls+" with "+subject.String(), true
			all = append(all, subject)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no folder of SLS files", project.Checkout)
	}
	return all, nil
}

func (s Scope) pillarsFor(project *node.Project) ([]Subject, error) {
	files := examplePillars(project, s.SLS)
	if len(files) == 0 || len(project.Pillar.Files) > 0 {
		return s.nodes(project)
	}
	var subjects []Subject
	for _, file := range files {
		name, _ := filepath.Rel(project.Checkout, file)
		stem := strings.TrimSuffix(path.Base(file), ".sls")
		if s.Nodes == "" || s.Nodes == name || pattern.Glob(s.Nodes, stem) {
			subjects = append(subjects, Subject{Name: name, PillarFiles: []string{file}, SLS: s.SLS})
		}
	}
	if len(subjects) == 0 {
		return nil, fmt.Errorf("no pillar matches %q", s.Nodes)
	}
	return subjects, nil
}

// FormulaOf returns what a checkout applies by default: its folders that have an init.sls.
func FormulaOf(project *node.Project) []string {
	if project.Checkout == "" {
		return nil
	}
	return statesOf(project, "*/init.sls")
}

// statesOf returns the names of a checkout's SLS files that match a glob of two steps.
func statesOf(project *node.Project, glob string) (names []string) {
	for _, file := range globBelow(project, glob) {
		name := path.Base(path.Dir(file)) + "." + strings.TrimSuffix(path.Base(file), ".sls")
		if !strings.HasPrefix(name, "test.") && !strings.HasPrefix(name, "tests.") {
			names = append(names, strings.TrimSuffix(name, ".init"))
		}
	}
	return names
}

// parseAll checks the Jinja syntax of the SLS files that no pillar of a checkout reaches, along with the others.
func parseAll(project *node.Project, subjects []Subject) (findings []Finding) {
	settings := project.Config
	if project.Checkout == "" || settings.JinjaSLSEnv.Len() > 0 || !strings.HasPrefix(settings.Renderer, "jinja") {
		return nil
	}
	var formulas []string
	for _, subject := range subjects {
		for _, sls := range subject.SLS {
			formula, _, _ := strings.Cut(sls, ".")
			formulas = append(formulas, formula)
		}
	}
	for _, formula := range slices.Compact(slices.Sorted(slices.Values(formulas))) {
		files, _ := project.Files.List("base", formula) // the compile has reported a bad name
		for _, file := range files {
			if path.Ext(file.Path) != ".sls" || file.Info.IsDir() {
				continue
			}
			source, err := file.Source()
			if err == nil && (!strings.HasPrefix(source.Text, "#!") || strings.HasPrefix(source.Text, "#!jinja")) {
				_, err = jinja.Parse(source, jinja.DefaultSyntax())
			}
			findings = append(findings, unattached(BadTemplate, Error, err)...)
		}
	}
	return findings
}

func globBelow(project *node.Project, globs ...string) (files []string) {
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`)
	for _, glob := range globs {
		matches, _ := afero.Glob(project.Fs, path.Join(literal.Replace(project.Checkout), glob)) // the pattern is well-formed
		files = append(files, matches...)
	}
	return files
}

// examplePillars leaves out the files that only serve other formulas, as the repositories' own tests do.
func examplePillars(project *node.Project, sls []string) []string {
	all := globBelow(project, "tests/pillar/*.sls", "test/salt/pillar/*.sls", "test/salt/*/pillar/*.sls", "pillar.example")
	all = slices.DeleteFunc(all, func(file string) bool { return path.Base(file) == "top.sls" })
	own := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		text, err := afero.ReadFile(project.Fs, file)
		return err == nil && !slices.ContainsFunc(sls, func(name string) bool {
			formula, _, _ := strings.Cut(name, ".")
			return strings.Contains(string(text), formula+":")
		})
	})
	if len(own) == 0 {
		return all
	}
	return own
}
