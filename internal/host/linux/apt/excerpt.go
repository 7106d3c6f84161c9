package apt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/py/shellwords"
)

// Each run of apt-get spends half a second on the 60,000 packages of Debian's lists, whatever it installs. Its resolver
// only ever looks at those that the wanted and the installed ones lead to, so an excerpt gives the same answers.

// Excerpt is a copy of the package lists with only those packages. It lies in a temporary folder.
type Excerpt struct {
	dir   string
	names map[string]bool
	ties  map[string]ties
	// of describes what it was made from.
	of string
}

// Covers reports whether the excerpt has all that the transaction can lead to, and gives the answer of the whole lists.
func (e *Excerpt) Covers(transaction host.Transaction, db *host.PackageDB) bool {
	if e == nil || transaction.Action != host.Install || transaction.Recommends != nil && *transaction.Recommends {
		return false
	}
	for name := range db.Installed {
		if !e.names[withoutArch(name)] {
			return false
		}
	}
	isOutside := func(target host.PackageTarget) bool { return target.File != nil || !e.names[withoutArch(target.Name)] }
	return len(db.Broken) == 0 && !slices.ContainsFunc(transaction.Targets, isOutside) && !leavesChoice(e.ties, transaction.Targets, db)
}

func (e *Excerpt) Discard() {
	if e != nil {
		_ = os.RemoveAll(e.dir) // it is a temporary folder
	}
}

// Within returns the tool that resolves transactions from an excerpt.
func (t Tool) Within(e *Excerpt) Tool {
	t.options = append(slices.Clip(t.options),
		"--option=Dir::State::Lists="+e.dir, "--option=Dir::Cache::srcpkgcache="+e.dir+"/cache", "--option=Dir::Cache::pkgcache=")
	return t
}

func withoutArch(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return name
}

// settings are the parts of apt's configuration that decide what comes along, and where it lies.
type settings struct {
	// pulling are the fields whose packages are installed too.
	pulling         []string
	lists, archives string
}

func (t Tool) settings(ctx context.Context) (settings, error) {
	answer, err := t.run.Ask(ctx, command("apt-config", "shell", "Recommends", "APT::Install-Recommends/b",
		"Suggests", "APT::Install-Suggests/b", "lists", "Dir::State::Lists/d", "archives", "Dir::Cache::Archives/d"))
	if err != nil {
		return settings{}, err
	}
	pairs, err := shellwords.Split(answer)
	found := settings{pulling: []string{"Pre-Depends", "Depends"}}
	found.lists, _ = host.Variable(pairs, "lists")
	found.archives, _ = host.Variable(pairs, "archives")
	for _, field := range []string{"Recommends", "Suggests"} {
		if slices.Contains(pairs, field+"=true") {
			found.pulling = append(found.pulling, field)
		}
	}
	return found, err
}

// Renew returns e, which may be nil, as long as it is of the present lists. Otherwise it copies what the names and the
// installed packages lead to, if there are any names. sources is a text that changes with the repositories.
func (t Tool) Renew(ctx context.Context, e *Excerpt, sources string, names []string, db *host.PackageDB) *Excerpt {
	if e == nil && len(names) == 0 {
		return nil
	}
	config, err := t.settings(ctx)
	of := fmt.Sprint(sources, t.ListsTime().UnixNano(), config)
	if e != nil && e.of == of {
		return e
	}
	e.Discard()
	if err != nil || len(names) == 0 {
		return nil
	}
	e = &Excerpt{of: of}
	if e.dir, err = os.MkdirTemp("", "gosalt-lists-"); err != nil {
		return nil
	}
	if t.fill(ctx, e, config, slices.AppendSeq(slices.Clone(names), maps.Keys(db.Installed))) != nil {
		e.Discard()
		return nil
	}
	return e
}

// fill keeps the lists' names and their Release files, from which apt takes priorities and trust.
func (t Tool) fill(ctx context.Context, e *Excerpt, config settings, roots []string) error {
	members, err := os.ReadDir(config.lists)
	if err != nil {
		return err
	}
	status, err := t.readStatus()
	if err != nil {
		return err
	}
	all := newGraph(config.pulling)
	all.add("", status)
	for _, member := range members {
		name := member.Name()
		stem, _, isList := strings.Cut(name, "_Packages.")
		switch {
		case strings.HasSuffix(name, "Release") || strings.HasSuffix(name, "Release.gpg"):
			err = os.Symlink(filepath.Join(config.lists, name), filepath.Join(e.dir, name))
		case strings.HasSuffix(name, "_Packages"):
			err = all.addFile(name, filepath.Join(config.lists, name))
		case isList && !strings.Contains(name, ".diff"):
			plain := filepath.Join(e.dir, "plain")
			_, err = t.run.Ask(ctx, command("sh", "-c", `/usr/lib/apt/apt-helper cat-file "$0" >"$1"`, filepath.Join(config.lists, name), plain))
			err = cmp.Or(err, all.addFile(stem+"_Packages", plain), os.Remove(plain))
		}
		if err != nil {
			break
		}
	}
	defer all.release()
	if err != nil {
		return err
	}
	e.names = all.reach(roots)
	e.ties = all.tiesAmong(e.names)
	return all.write(e.dir, e.names)
}
