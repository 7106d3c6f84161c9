package pip

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
)

const userMark = " of "

// writtenPlace is bin_env and user as the state has them, which is all that it takes to list the packages again.
func (e Environment) writtenPlace() string {
	if e.User == "" || e.User == "root" {
		return e.BinEnv
	}
	return cmp.Or(e.BinEnv, "python3") + userMark + e.User
}

// Things returns the packages whose names are told, as the journal keeps them.
func (s Selection) Things() []host.Thing {
	var things []host.Thing
	for _, requirement := range s.Packages {
		if name, _ := requirement.Parts(); name != "" {
			things = append(things, packagesIn(s.writtenPlace()).Thing(normalName(name)))
		}
	}
	return things
}

// MayName reports whether a thing can be among the packages. One environment has many spellings, so a
// package's name counts in any. Requirements files may name every package of theirs.
func (s Selection) MayName(thing host.Thing) bool {
	if thing.Kind != Shape().Kind {
		return false
	}
	if s.Files != nil && thing.Place == s.writtenPlace() {
		return true
	}
	return slices.ContainsFunc(s.Things(), func(own host.Thing) bool { return own.Name == thing.Name })
}

// Has looks for one of Things.
func Has(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	binEnv, user, _ := strings.Cut(thing.Place, userMark)
	installed, err := Environment{BinEnv: binEnv, User: user}.Installed(ctx, env, env.View())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	_, found := installed.Find(thing.Name)
	return found, err
}
