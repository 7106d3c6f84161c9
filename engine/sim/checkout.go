package sim

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/engine/project"
	"gosalt/engine/sim/profile"
	"gosalt/internal/py/pattern"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/kitchen"
)

// CheckoutScope is the part of a formula's checkout to simulate. The zero CheckoutScope is all of it.
type CheckoutScope struct {
	// Glob chooses among the subjects by their names, and among the pillars by their files' too.
	Glob string
	// SLS replaces the formula.
	SLS []string
	// OS, if set, replaces the platforms of kitchen.yml. The subjects then name no system.
	OS []string
	// PillarsOnly leaves out the SLS files that no pillar leads to, which it takes long to find.
	PillarsOnly bool
}

// Checkout is what stands for nodes in a formula's checkout.
type Checkout struct {
	Subjects []Subject

	project *project.Project
	scope   CheckoutScope
	// pillars are the example pillars and Kitchen's suites, each with what it applies.
	pillars []Subject
}

// OpenCheckout finds a subject for each example pillar, each suite of kitchen.yml on each of its systems, and each
// SLS that none of those reaches.
func OpenCheckout(ctx context.Context, project *project.Project, scope CheckoutScope) (*Checkout, error) {
	c := &Checkout{project: project, scope: scope}
	if err := c.findPillars(); err != nil {
		return nil, err
	}
	for _, pillar := range c.pillars {
		c.add(pillar)
	}
	if len(c.Subjects) == 0 {
		return nil, fmt.Errorf("%s has no directory of SLS files", project.Checkout)
	}
	if len(scope.SLS) == 0 && !scope.PillarsOnly && (scope.Glob == "" || !slices.ContainsFunc(c.Subjects, c.isChosen)) {
		if err := c.addUnreached(ctx); err != nil {
			return nil, err
		}
	}
	c.Subjects = slices.DeleteFunc(c.Subjects, func(subject Subject) bool { return !c.isChosen(subject) })
	if len(c.Subjects) == 0 {
		return nil, fmt.Errorf("no pillar matches %q", scope.Glob)
	}
	return c, nil
}

func (c *Checkout) add(pillar Subject) {
	if pillar.applies() {
		c.Subjects = append(c.Subjects, pillar)
		return
	}
	// Without an init.sls, a formula's files are alternatives.
	for _, sls := range c.project.StatesAt("*/*.sls") {
		c.Subjects = append(c.Subjects, pillar.trying(sls))
	}
}

func (s Subject) applies() bool { return len(s.SLS) > 0 || s.Top != nil }

// trying returns a pillar's subject for one SLS alone.
func (s Subject) trying(sls string) Subject {
	s.Name = sls + " with " + s.String()
	s.Top = nil
	s.SLS = []string{sls}
	s.Piece = true
	s.Tried = sls
	return s
}

func (c *Checkout) isChosen(subject Subject) bool {
	if c.scope.Glob == "" {
		return true
	}
	_, pillar, isPiece := strings.Cut(subject.String(), " with ")
	if !isPiece || subject.Unreached {
		pillar = subject.String()
	}
	names := []string{subject.String(), pillar, strings.TrimSuffix(path.Base(pillar), ".sls"), strings.TrimSuffix(pillar, " on "+subject.Profile.OS)}
	for _, system := range c.scope.OS {
		names = append(names, subject.String()+" on "+system)
	}
	return slices.ContainsFunc(names, func(name string) bool { return name == c.scope.Glob || pattern.Glob(c.scope.Glob, name) })
}

func (c *Checkout) findPillars() error {
	sls := c.scope.SLS
	if len(sls) == 0 {
		sls = c.project.Formula()
	}
	if len(c.project.Pillar.Files) == 0 {
		c.addSuites(sls)
		for _, file := range c.examplePillars(sls) {
			// It may work only with the rest of its suite.
			if c.scope.Glob == "" && c.servesSuite(file) {
				continue
			}
			name, _ := filepath.Rel(c.project.Checkout, file)
			c.pillars = append(c.pillars, Subject{Name: name, PillarFiles: []string{file}, SLS: sls})
		}
	}
	if len(c.pillars) > 0 {
		return nil
	}
	// The glob is then the name of the one node.
	names, err := c.project.SelectAll(c.scope.Glob)
	for _, name := range names {
		c.pillars = append(c.pillars, Subject{Node: name, SLS: sls})
	}
	c.scope.Glob = ""
	return err
}

func (c *Checkout) addSuites(sls []string) {
	suites := c.project.Kitchen.Suites
	if len(c.scope.OS) > 0 {
		suites = slices.CompactFunc(slices.Clone(suites), func(a, b kitchen.Suite) bool { return a.Name == b.Name })
	}
	for _, suite := range suites {
		subject := Subject{Name: suite.Name, Node: suite.ID, SLS: sls, Profile: profile.Profile{Grains: suite.Grains}}
		if suite.Pillar != nil {
			subject.PillarRoots = fileroots.New(suite.Pillar...)
		}
		if len(c.scope.OS) == 0 && suite.System != "" {
			subject.Name += " on " + suite.System
			subject.Profile.OS = suite.System
		}
		if len(c.scope.SLS) == 0 && suite.Top.Len() > 0 {
			subject.Top = suite.Top
			subject.SLS = nil
		}
		c.pillars = append(c.pillars, subject)
	}
}

func (c *Checkout) servesSuite(file string) bool {
	return slices.ContainsFunc(c.project.Kitchen.Suites, func(suite kitchen.Suite) bool {
		return slices.ContainsFunc(suite.Pillar, func(root fileroots.Root) bool { return root.Label == file || root.Label == path.Dir(file) })
	})
}

// examplePillars leaves out the files that only serve other formulas, as the repositories' own tests do.
func (c *Checkout) examplePillars(sls []string) []string {
	if len(sls) == 0 {
		sls = c.project.StatesAt("*/*.sls")
	}
	all := c.project.Glob("tests/pillar/*.sls", "test/salt/pillar/*.sls", "test/salt/*/pillar/*.sls", "pillar.example")
	all = slices.DeleteFunc(all, func(file string) bool { return path.Base(file) == "top.sls" })
	own := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		text, err := afero.ReadFile(c.project.Fs, file)
		return err == nil && !slices.ContainsFunc(sls, func(name string) bool { return strings.Contains(string(text), formulaOf(name)+":") })
	})
	if len(own) == 0 {
		return all
	}
	return own
}

func formulaOf(sls string) string {
	formula, _, _ := strings.Cut(sls, ".")
	return formula
}
