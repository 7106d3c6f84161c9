// Package git holds the states that keep git repositories and their settings.
package git

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/diag/phrase"
	"gosalt/internal/host"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Cloned]("git.cloned", "Clones a repository once, and keeps it on a branch without updating it."),
		states.Define[ConfigSet]("git.config", "The old name of git.config_set."),
		states.Define[ConfigSet]("git.config_set", "Gives a setting of git its values."),
		states.Define[ConfigUnset]("git.config_unset", "Removes settings of git."),
		states.Define[Detached]("git.detached", "Clones a repository, and keeps it at a commit or tag, on no branch."),
		states.Define[Latest]("git.latest", "Clones a repository, and keeps it at a branch, tag or commit."),
		states.Define[Present]("git.present", "Creates an empty repository, unless there is one."),
	}
}

// inTheWay lists what a folder holds that is to become a repository. Only the argument forceName, if the
// state has one, lets that go.
func inTheWay(view host.FileView, dir host.Path, force bool, forceName string) ([]host.Info, error) {
	info, err := host.OrAbsent(view.Stat(dir))
	switch {
	case err != nil || info.Kind == host.Absent:
		return nil, err
	case info.Kind != host.Dir:
		return nil, fmt.Errorf("target '%s' exists and is not a directory", dir)
	case dir == "/":
		return nil, errors.New("the root directory is never emptied for a repository")
	}
	members, err := view.ReadDir(dir)
	if len(members) == 0 || force {
		return members, err
	}
	const occupied = "target '%s' exists, is non-empty and is not a git repository"
	if forceName == "" {
		return nil, fmt.Errorf(occupied, dir)
	}
	return nil, fmt.Errorf(occupied+"; set %s to remove its contents", dir, forceName)
}

func removeAll(h host.Host, dir host.Path, members []host.Info) error {
	for _, member := range members {
		if err := h.Remove(dir.Join(member.Name)); err != nil {
			return err
		}
	}
	return nil
}

// mostNamed is how many of the files that would be lost a preview names.
const mostNamed = 10

// afterRemoving ends the comment of a preview that would empty a folder.
func afterRemoving(members []host.Info) string {
	if len(members) == 0 {
		return ""
	}
	var names []string
	for _, member := range members {
		names = append(names, member.Name)
	}
	return ", after removing " + phrase.Some(names, mostNamed)
}

// sentences joins remarks as Salt does: one has no full stop, and each of several has.
func sentences(remarks []string) string {
	if len(remarks) > 1 {
		return strings.Join(remarks, ". ") + "."
	}
	return strings.Join(remarks, "")
}
