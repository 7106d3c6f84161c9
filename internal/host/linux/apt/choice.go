package apt

import (
	"slices"
	"strings"

	"gosalt/internal/host"
)

// Between equal providers, and in a conflict, apt goes by the places of packages in its cache. An excerpt changes
// those, so it serves only a transaction that leaves apt no such choice.

// ties are the relations of a name, over all its versions.
type ties struct {
	isReal    bool
	providers []string
	pulls     [][]string
	// excludes are its conflicts without a version. One with a version only asks for an upgrade.
	excludes []string
}

// tiesAmong also has the names that those packages exclude, for their providers.
func (g *graph) tiesAmong(names map[string]bool) map[string]ties {
	all := map[string]ties{}
	for name := range names {
		all[name] = g.tiesOf(name)
		for _, excluded := range all[name].excludes {
			if !names[excluded] {
				all[excluded] = g.tiesOf(excluded)
			}
		}
	}
	return all
}

// tiesOf copies what it returns, which outlasts the lists.
func (g *graph) tiesOf(name string) (found ties) {
	for _, at := range g.meaning[name] {
		one := g.stanzas[at]
		if one.name != name {
			found.providers = append(found.providers, strings.Clone(one.name))
			continue
		}
		found.isReal = true
		for _, field := range g.pulling {
			found.pulls = append(found.pulls, relations(strings.Clone(one.text.Get(field)))...)
		}
		for relation := range strings.SplitSeq(one.text.Get("Conflicts")+","+one.text.Get("Breaks"), ",") {
			if !strings.Contains(relation, "(") {
				found.excludes = append(found.excludes, slices.Concat(relations(relation)...)...)
			}
		}
	}
	slices.Sort(found.providers)
	found.providers = slices.Compact(found.providers)
	return found
}

// resolution follows apt as far as it has only one way to go.
type resolution struct {
	ties   map[string]ties
	coming map[string]bool
	// present are the names that are installed, or provided by what is.
	present map[string]bool
}

func leavesChoice(all map[string]ties, targets []host.PackageTarget, db *host.PackageDB) bool {
	r := resolution{ties: all, coming: map[string]bool{}, present: presentNames(db)}
	for _, target := range targets {
		if !r.bring(withoutArch(target.Name)) {
			return true
		}
	}
	for name, own := range all {
		if slices.ContainsFunc(own.excludes, func(excluded string) bool { return r.clashes(name, excluded) }) {
			return true
		}
	}
	return false
}

// bring reports whether the name and all that it pulls in each stand for one package.
func (r resolution) bring(name string) bool {
	own := r.ties[name]
	if !own.isReal {
		return len(own.providers) == 0 || len(own.providers) == 1 && r.bring(own.providers[0])
	}
	if r.coming[name] {
		return true
	}
	r.coming[name] = true
	isPresent := func(name string) bool { return r.present[name] }
	exists := func(name string) bool { return r.ties[name].isReal || len(r.ties[name].providers) > 0 }
	for _, alternatives := range own.pulls {
		first := slices.IndexFunc(alternatives, exists)
		if first >= 0 && !slices.ContainsFunc(alternatives, isPresent) && !r.bring(alternatives[first]) {
			return false
		}
	}
	return true
}

// clashes reports whether a package will meet another that has a name which it excludes.
func (r resolution) clashes(name, excluded string) bool {
	willBeThere := func(name string) bool { return r.coming[name] || r.present[name] && r.ties[name].isReal }
	meets := func(other string) bool {
		return other != name && willBeThere(other) && (r.coming[name] || r.coming[other])
	}
	return willBeThere(name) && (meets(excluded) || slices.ContainsFunc(r.ties[excluded].providers, meets))
}

func presentNames(db *host.PackageDB) map[string]bool {
	present := map[string]bool{}
	for name, installed := range db.Installed {
		notePresent(present, withoutArch(name), installed.Provides)
	}
	return present
}

func notePresent(present map[string]bool, name, provides string) {
	present[name] = true
	for _, provided := range slices.Concat(relations(provides)...) {
		present[provided] = true
	}
}
