package fileroots

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/py/pattern"
)

// FindSLS returns NAME.sls or else NAME/init.sls, for a dotted name.
func (r *Roots) FindSLS(env, name string) (*File, error) {
	stem := strings.ReplaceAll(name, ".", "/")
	file, err := r.Find(env, stem+".sls")
	if errors.Is(err, ErrNotFound) {
		return r.Find(env, stem+"/init.sls")
	}
	return file, err
}

// SLSNames returns the dotted name of every SLS of env, sorted. The roots are walked once, as each
// missing SLS of each node asks for a similar name.
func (r *Roots) SLSNames(env string) ([]string, error) {
	if r.edits != nil && r.edits.reshaped {
		r.touched()
	}
	list, _ := r.listed.LoadOrStore(env, sync.OnceValues(func() ([]string, error) { return r.listSLS(env) }))
	names, err := list.(func() ([]string, error))()
	return slices.Clone(names), err
}

func (r *Roots) listSLS(env string) ([]string, error) {
	files, err := r.Watching(nil, nil).List(env, "")
	var names []string
	for _, file := range files {
		if stem, ok := strings.CutSuffix(file.Path, ".sls"); ok && file.Info.Mode().IsRegular() && !strings.Contains(stem, ".") {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", "."))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// MatchSLS returns the SLS names that a glob stands for. Any other name, or a glob that matches
// nothing, stands for itself.
func (r *Roots) MatchSLS(env, glob string) ([]string, error) {
	if !pattern.IsGlob(glob) {
		return []string{glob}, nil
	}
	names, err := r.SLSNames(env)
	names = slices.DeleteFunc(names, func(name string) bool { return !pattern.Glob(glob, name) })
	if len(names) == 0 {
		names = []string{glob}
	}
	return names, err
}

// ResolveInclude turns a name with leading dots into a whole one. path is that of the including file.
func ResolveInclude(include, sls, path string) (string, error) {
	rest := strings.TrimLeft(include, ".")
	levels := len(include) - len(rest)
	if levels == 0 {
		return include, nil
	}
	parts := strings.Split(strings.ReplaceAll(sls, "/", "."), ".")
	if strings.HasSuffix(path, "/init.sls") && parts[len(parts)-1] != "init" {
		parts = append(parts, "init")
	}
	if levels > len(parts) {
		return "", fmt.Errorf("the include '%s' leads above the top of the file roots", include)
	}
	return strings.TrimSuffix(strings.Join(append(parts[:len(parts)-levels], rest), "."), "."), nil
}
