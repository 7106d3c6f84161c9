package sim

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/source/fileroots"
)

// fit says how well a subject suits the SLS that it tries.
type fit int

const (
	fails fit = iota
	// needsOthers is for an SLS that renders, but does not compile: mostly it names states which it does not include.
	needsOthers
	rendersNothing
	fits
)

// addUnreached adds a subject for each SLS of the checkout that the others do not read. Those that include others come first.
func (c *Checkout) addUnreached(ctx context.Context) error {
	compiled := make([]*Node, len(c.Subjects))
	err := Each(ctx, c.Subjects, nil, func(ctx context.Context, i int, subject Subject) error {
		compiled[i] = c.compile(ctx, subject)
		return nil
	})
	for _, sls := range c.ownSLS() {
		if err != nil || slices.ContainsFunc(compiled, func(other *Node) bool { return other.reads(sls) }) {
			continue
		}
		subject, run := c.bestFor(ctx, sls)
		c.Subjects = append(c.Subjects, subject)
		compiled = append(compiled, run)
		err = ctx.Err()
	}
	return err
}

// compile returns nil for a subject without a pillar. Its faults are told when it is checked.
func (c *Checkout) compile(ctx context.Context, subject Subject) *Node {
	if len(c.scope.OS) > 0 {
		subject.Profile.OS = c.scope.OS[0]
	}
	run, err := Start(ctx, c.project, subject)
	if run == nil {
		return nil
	}
	defer run.Close()
	if err != nil {
		return nil
	}
	_ = run.Compile(ctx) // the node keeps it
	return run
}

func (n *Node) reads(sls string) bool {
	return n != nil && (n.Program.Holds(sls) || n.Broken[sls] != nil)
}

// bestFor tries an SLS with one pillar after the other, alone or, if it needs others, after what that pillar applies.
func (c *Checkout) bestFor(ctx context.Context, sls string) (best Subject, bestRun *Node) {
	bestFit := fails - 1
	for _, pillar := range c.pillars {
		for _, subject := range pillar.waysToTry(sls) {
			run := c.compile(ctx, subject)
			found := run.fitFor(sls)
			if found > bestFit {
				best = subject
				bestRun = run
				bestFit = found
			}
			if found != needsOthers {
				break
			}
		}
		if bestFit == fits {
			break
		}
	}
	return best, bestRun
}

// Alone returns a pillar's subject for an SLS that no pillar leads to.
func (s Subject) Alone(sls string) Subject {
	alone := s.trying(sls)
	alone.Unreached = true
	return alone
}

func (s Subject) waysToTry(sls string) []Subject {
	alone := s.Alone(sls)
	along := alone
	along.Name = sls + " after " + s.String()
	along.Top = s.Top
	along.SLS = append(slices.Clip(s.SLS), sls)
	return []Subject{alone, along}
}

func (n *Node) fitFor(sls string) fit {
	if n == nil || n.Broken[sls] != nil {
		return fails
	}
	// Another formula is missing whatever the pillar.
	isOwn := func(fault *diag.Error) bool { return !errors.Is(fault, high.ErrNoSLS) }
	switch {
	case slices.ContainsFunc(diag.Split(n.compileErr), isOwn), errors.Is(n.Job.Faults(), low.ErrLost):
		return needsOthers
	case len(n.Program.Chunks) == 0:
		return rendersNothing
	}
	return fits
}

// Like returns this checkout's subject for one of another revision. If the SLS that it tries is not here, it applies the rest.
func (c *Checkout) Like(other Subject) (Subject, bool) {
	candidates := slices.Clone(c.Subjects)
	for _, pillar := range c.pillars {
		if other.Tried != "" {
			candidates = append(candidates, pillar.waysToTry(other.Tried)...)
		}
	}
	at := slices.IndexFunc(candidates, func(subject Subject) bool { return subject.String() == other.String() })
	if at < 0 {
		return Subject{}, false
	}
	subject := candidates[at]
	if _, err := c.project.Files.FindSLS("base", subject.Tried); subject.Tried != "" && err != nil {
		subject.Without = []string{subject.Tried}
	}
	return subject, true
}

// ownSLS returns the checkout's SLS files, the shallowest first. It leaves out what only ends in .sls: the formula's
// data, top files and reactors, and the parts that a template imports or a state ships.
func (c *Checkout) ownSLS() (names []string) {
	var formulas []string
	for _, sls := range c.project.StatesAt("*/*.sls") {
		formulas = append(formulas, formulaOf(sls))
	}
	files, _ := c.project.Files.List("base", "") // compiling reports an unreadable root
	files = slices.DeleteFunc(files, func(file *fileroots.File) bool {
		folder, _, _ := strings.Cut(file.Path, "/")
		return !slices.Contains(formulas, folder)
	})
	loaded := loadedByTemplates(files)
	for _, file := range files {
		stem, isSLS := strings.CutSuffix(file.Path, ".sls")
		steps := strings.Split(strings.TrimSuffix(stem, "/init"), "/")
		isOwn := file.Name == path.Join(c.project.Checkout, file.Path) && file.Info.Mode().IsRegular()
		if isSLS && isOwn && !strings.Contains(stem, ".") && !holdsNoStates(file.Path) && !loaded[file.Path] {
			names = append(names, strings.Join(steps, "."))
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")), cmp.Compare(a, b))
	})
	return slices.Compact(names)
}

// loadedByTemplates returns the paths of the SLS files that a tag of Jinja or a salt:// URL names.
func loadedByTemplates(files []*fileroots.File) map[string]bool {
	mention := regexp.MustCompile(`(?:\{%.*['"]|salt://)([\w./-]+\.sls)\b`)
	loaded := map[string]bool{}
	for _, file := range files {
		if ending := path.Ext(file.Path); ending != ".sls" && ending != ".jinja" {
			continue
		}
		source, err := file.Source()
		if err != nil {
			continue // whatever reads it says why not
		}
		for _, match := range mention.FindAllStringSubmatch(source.Text, -1) {
			// A part of a path mostly follows tpldir or tplroot.
			for _, folder := range []string{"", path.Dir(file.Path), strings.Split(file.Path, "/")[0]} {
				loaded[path.Join(folder, match[1])] = true
			}
		}
	}
	return loaded
}

func holdsNoStates(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	return strings.HasSuffix(file, "/top.sls") || strings.HasSuffix(file, "_top.sls") || strings.HasPrefix(file, "_") ||
		slices.Contains([]string{"pillar", "pillars", "doc", "docs", "example", "examples"}, folders[0]) ||
		slices.ContainsFunc(folders[1:], func(folder string) bool {
			return folder == "files" || folder == "templates" || strings.HasPrefix(folder, "reactor")
		})
}
