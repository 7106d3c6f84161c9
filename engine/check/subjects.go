package check

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/engine/node"
	"gosalt/internal/pattern"
)

// subjects returns each node or pillar of the scope, on each of its systems.
func (s Scope) subjects(project *node.Project) ([]Subject, error) {
	find := s.nodes
	if project.Checkout != "" {
		find = s.pillars
	}
	subjects, err := find(project)
	if err != nil {
		return nil, err
	}
	if len(s.OS) == 0 {
		_, err := project.OS("")
		return subjects, err
	}
	var matrix []Subject
	for i, system := range s.OS {
		if _, err := project.OS(system); err != nil {
			return nil, err
		}
		if slices.Contains(s.OS[:i], system) {
			continue
		}
		for _, subject := range subjects {
			if subject.Profile.OS = system; len(s.OS) > 1 {
				subject.Name = subject.String() + " on " + system
			}
			matrix = append(matrix, subject)
		}
	}
	return matrix, nil
}

func (s Scope) nodes(project *node.Project) ([]Subject, error) {
	names := project.Names()
	if s.Nodes != "" || len(names) == 0 {
		var err error
		if names, err = project.Select(cmp.Or(s.Nodes, project.Config.ID, anonymous)); err != nil {
			return nil, err
		}
	}
	subjects := make([]Subject, len(names))
	for i, name := range names {
		subjects[i] = Subject{Node: name, SLS: s.SLS}
	}
	return subjects, nil
}

// pillars returns a subject for each pillar that a checkout carries.
func (s Scope) pillars(project *node.Project) ([]Subject, error) {
	sls := s.SLS
	if len(sls) == 0 {
		if sls = mainStates(project); len(sls) == 0 {
			return nil, fmt.Errorf("%s has no folder with an init.sls; name the SLS files to check", project.Checkout)
		}
	}
	files := examplePillars(project, sls)
	if len(files) == 0 || len(project.Pillar.Files) > 0 {
		return s.with(sls).nodes(project)
	}
	var subjects []Subject
	for _, file := range files {
		name, _ := filepath.Rel(project.Checkout, file)
		stem := strings.TrimSuffix(path.Base(file), ".sls")
		if s.Nodes == "" || s.Nodes == name || pattern.Glob(s.Nodes, stem) {
			subjects = append(subjects, Subject{Name: name, PillarFiles: []string{file}, SLS: sls})
		}
	}
	if len(subjects) == 0 {
		return nil, fmt.Errorf("no pillar matches %q", s.Nodes)
	}
	return subjects, nil
}

func (s Scope) with(sls []string) Scope {
	s.SLS = sls
	return s
}

// mainStates returns the folders of a checkout that have an init.sls.
func mainStates(project *node.Project) []string {
	var names []string
	for _, file := range globBelow(project, "*/init.sls") {
		names = append(names, path.Base(path.Dir(file)))
	}
	return names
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
