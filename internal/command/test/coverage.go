package test

import (
	"path"
	"slices"
	"strings"
	"sync"

	"gosalt/engine/project"

	"gosalt/engine"
	"gosalt/engine/check"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/jinja"
	"gosalt/internal/source/fileroots"
)

// coverage is what the tests have reached.
type coverage struct {
	templates jinja.Coverage
	// plainFiles holds the names of SLS files that were read, since one need not be Jinja.
	plainFiles sync.Map
}

func (c *coverage) add(project *project.Project, job *engine.Job) {
	for _, chunk := range job.Chunks() {
		if file, err := project.Files.FindSLS(chunk.Env, chunk.SLS); err == nil {
			c.plainFiles.Store(file.Name, true)
		}
	}
}

// report adds a warning for each file and branch of the formulas that no test reached.
func (c *coverage) report(project *project.Project, found *finding.Set) (covered, coverable int, err error) {
	files, err := formulaFiles(project.Files)
	if project.Checkout != "" {
		// The formulas that a checkout depends on have their own tests.
		files = slices.DeleteFunc(files, func(file *fileroots.File) bool { return file.Name != path.Join(project.Checkout, file.Path) })
	}
	count := func(reached bool, pos diag.Pos, what string) {
		coverable++
		if reached {
			covered++
		} else if what != "" {
			found.Add("", finding.New(check.NotCovered, finding.Warning, diag.Errorf(pos, "no test reaches this %s", what)))
		}
	}
	for _, file := range files {
		source, err := file.Source()
		if err != nil || path.Ext(file.Path) != ".sls" && !strings.Contains(source.Text, "{%") {
			continue
		}
		_, read := c.plainFiles.Load(file.Name)
		read = read || c.templates.Rendered(file.Name)
		count(read, source.At(0), "file")
		// A file in another language has no branches to count.
		template, err := jinja.Parse(source, jinja.DefaultSyntax())
		if err != nil {
			continue
		}
		for _, branch := range template.Branches() {
			if read {
				count(c.templates.Reached(branch), branch.Pos, branch.Tag)
			} else {
				count(false, branch.Pos, "")
			}
		}
	}
	return covered, coverable, err
}

// formulaFiles returns each file once that lies in or beside a folder of states.
func formulaFiles(roots *fileroots.Roots) ([]*fileroots.File, error) {
	var files []*fileroots.File
	for _, env := range roots.Envs() {
		listed, err := roots.List(env, "")
		if err != nil {
			return nil, err
		}
		files = append(files, listed...)
	}
	files = slices.DeleteFunc(files, func(file *fileroots.File) bool {
		notStates := []string{"test", "tests", "docs", "doc", "pillar", "metadata", "_modules", "_states", "_grains"}
		return !file.Info.Mode().IsRegular() || file.Path == "top.sls" ||
			slices.Contains([]string{".md", ".rst", ".example"}, path.Ext(file.Path)) ||
			slices.ContainsFunc(strings.Split(path.Dir(file.Path), "/"), func(folder string) bool {
				return slices.Contains(notStates, folder) || len(folder) > 1 && folder[0] == '.'
			})
	})
	slices.SortFunc(files, func(a, b *fileroots.File) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(files, func(a, b *fileroots.File) bool { return a.Name == b.Name }), nil
}
