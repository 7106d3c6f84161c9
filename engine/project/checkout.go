package project

import (
	"path"
	"slices"
	"strings"

	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/kitchen"

	"github.com/spf13/afero"
)

// Formula returns what a checkout applies by default: its folders that have an init.sls.
func (p *Project) Formula() []string {
	if p.Checkout == "" {
		return nil
	}
	return p.StatesAt("*/init.sls")
}

// readKitchen also adds the formulas that the checkout depends on by path.
func (p *Project) readKitchen() {
	p.Kitchen, p.KitchenErr = kitchen.Read(p.Fs, p.Checkout)
	roots := slices.Clone(p.Files.All())
	for _, dir := range p.Kitchen.Roots {
		roots = append(roots, fileroots.Root{Env: "base", Fs: p.Fs, Dir: dir, Label: dir})
	}
	p.Files = fileroots.New(roots...)
}

// StatesAt returns the names of a checkout's SLS files that match a glob of two steps.
func (p *Project) StatesAt(glob string) (names []string) {
	for _, file := range p.Glob(glob) {
		name := path.Base(path.Dir(file)) + "." + strings.TrimSuffix(path.Base(file), ".sls")
		if !strings.HasPrefix(name, "test.") && !strings.HasPrefix(name, "tests.") {
			names = append(names, strings.TrimSuffix(name, ".init"))
		}
	}
	return names
}

// Glob returns the files of a checkout that match any of the globs.
func (p *Project) Glob(globs ...string) (files []string) {
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`)
	for _, glob := range globs {
		matches, _ := afero.Glob(p.Fs, path.Join(literal.Replace(p.Checkout), glob)) // the pattern is well-formed
		files = append(files, matches...)
	}
	return files
}

// HasFormulas reports whether the project has any folder of states. One without is a model alone.
func (p *Project) HasFormulas() bool {
	for _, root := range p.Files.All() {
		if _, err := root.Fs.Stat(root.Dir); err == nil {
			return true
		}
	}
	return false
}
