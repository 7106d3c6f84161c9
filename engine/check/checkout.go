package check

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"

	"github.com/spf13/afero"

	"gosalt/internal/jinja"
	"gosalt/internal/py/pattern"
)

// pillars returns a subject for each pillar that a checkout carries.
func (s Scope) pillars(project *project.Project) ([]sim.Subject, error) {
	if len(s.SLS) > 0 {
		return s.pillarsFor(project)
	}
	s.SLS = project.Formula()
	if len(s.SLS) > 0 {
		return s.pillarsFor(project)
	}
	// Without an init.sls, a formula's files are alternatives.
	var all []sim.Subject
	for _, sls := range project.StatesAt("*/*.sls") {
		s.SLS = []string{sls}
		subjects, err := s.pillarsFor(project)
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			subject.Name = sls + " with " + subject.String()
			subject.Piece = true
			all = append(all, subject)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no folder of SLS files", project.Checkout)
	}
	return all, nil
}

func (s Scope) pillarsFor(project *project.Project) ([]sim.Subject, error) {
	files := examplePillars(project, s.SLS)
	if len(files) == 0 || len(project.Pillar.Files) > 0 {
		return s.nodes(project)
	}
	var subjects []sim.Subject
	for _, file := range files {
		name, _ := filepath.Rel(project.Checkout, file)
		stem := strings.TrimSuffix(path.Base(file), ".sls")
		if s.Nodes == "" || s.Nodes == name || pattern.Glob(s.Nodes, stem) {
			subjects = append(subjects, sim.Subject{Name: name, PillarFiles: []string{file}, SLS: s.SLS})
		}
	}
	if len(subjects) == 0 {
		return nil, fmt.Errorf("no pillar matches %q", s.Nodes)
	}
	return subjects, nil
}

// parseAll checks the Jinja syntax of the SLS files that no pillar of a checkout reaches, along with the others.
func parseAll(project *project.Project, subjects []sim.Subject) (findings []Finding) {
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

// examplePillars leaves out the files that only serve other formulas, as the repositories' own tests do.
func examplePillars(project *project.Project, sls []string) []string {
	all := project.Glob("tests/pillar/*.sls", "test/salt/pillar/*.sls", "test/salt/*/pillar/*.sls", "pillar.example")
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
