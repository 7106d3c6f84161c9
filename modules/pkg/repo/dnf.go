package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// reposDir returns the folder of the .repo files, which dnf and zypper read alike.
func reposDir(manager host.PackageManager) host.Path {
	if manager == host.Zypper {
		return "/etc/zypp/repos.d"
	}
	return "/etc/yum.repos.d"
}

func checkID(id string, manager host.PackageManager) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:"
	unfit := id == "" || id[0] == '.'
	switch {
	case manager == host.Zypper && (unfit || strings.ContainsAny(id, "/[],\r\n") || id != strings.TrimSpace(id)):
		return fmt.Errorf("%q is not the alias of a zypper repository, which has none of the marks /[], in it", id)
	case manager == host.DNF && (unfit || strings.Trim(id, allowed) != ""):
		return fmt.Errorf("%q is not the ID of a dnf repository, which has only letters, digits and the marks -_.: in it", id)
	}
	return nil
}

// section is a repository in a .repo file, or the text before the first one. Each of its entries is a
// line with the indented lines that continue it.
type section struct {
	id      string
	entries []string
}

func parseSections(text string) []*section {
	sections := []*section{{}}
	for line := range strings.Lines(text) {
		current, trimmed := sections[len(sections)-1], strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		switch last := len(current.entries) - 1; {
		case strings.HasPrefix(trimmed, "[") && strings.HasSuffix(trimmed, "]"):
			sections = append(sections, &section{id: trimmed[1 : len(trimmed)-1], entries: []string{line}})
		case trimmed != "" && (line[0] == ' ' || line[0] == '\t') && last >= 0 && settingOf(current.entries[last]) != "":
			current.entries[last] += line
		default:
			current.entries = append(current.entries, line)
		}
	}
	return sections
}

func joinSections(sections []*section) string {
	var text strings.Builder
	for _, s := range sections {
		text.WriteString(strings.Join(s.entries, ""))
	}
	return text.String()
}

// settingOf returns the name that an entry sets, or "" for a comment, a header or a blank line.
func settingOf(entry string) string {
	name, _, ok := strings.Cut(entry, "=")
	name = strings.TrimSpace(name)
	if !ok || strings.ContainsAny(name, "#;[") {
		return ""
	}
	return name
}

func (s *section) find(name string) int {
	return slices.IndexFunc(s.entries, func(entry string) bool { return settingOf(entry) == name })
}

func (s *section) get(name string) string {
	if i := s.find(name); i >= 0 {
		_, text, _ := strings.Cut(s.entries[i], "=")
		return strings.TrimSpace(text)
	}
	return ""
}

// set changes or adds a setting, unless it already means the same. The empty text removes it.
func (s *section) set(name, text string) {
	entry, i := name+"="+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n ")+"\n", s.find(name)
	switch {
	case meaning(s.get(name)) == meaning(text):
	case text == "":
		s.entries = slices.Delete(s.entries, i, i+1)
	case i >= 0:
		s.entries[i] = entry
	default:
		s.add(entry)
	}
}

// add puts an entry after the last setting, ahead of any comments on the next section.
func (s *section) add(entry string) {
	last := len(s.entries) - 1
	for last > 0 && settingOf(s.entries[last]) == "" {
		last--
	}
	s.entries[last] = ended(s.entries[last])
	s.entries = slices.Insert(s.entries, last+1, entry)
}

func meaning(text string) string {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return "1"
	case "false", "no", "off":
		return "0"
	}
	return strings.Join(strings.Fields(text), " ")
}

func settingText(given value.Value) string {
	switch given := given.(type) {
	case value.NoneType:
		return ""
	case value.Bool:
		return meaning(value.Text(given))
	case *value.List:
		items, _ := value.Items(given)
		return strings.Join(value.Texts(items), "\n")
	}
	return value.Text(given)
}

// findRepo returns the file that holds a repository, its sections, and the repository's place among them.
func (e *Edits) findRepo(id string) (*editedFile, []*section, int, error) {
	if err := checkID(id, e.manager); err != nil {
		return nil, nil, -1, err
	}
	index, err := minion.Look(e.env, e.indexRepos)
	if err != nil || index[id] == "" {
		return nil, nil, -1, err
	}
	file, err := e.open(index[id])
	if err != nil {
		return nil, nil, -1, err
	}
	sections := parseSections(file.text)
	return file, sections, slices.IndexFunc(sections, func(s *section) bool { return s.id == id }), nil
}

// repoIndex maps a repository's ID to the first file that holds it.
type repoIndex map[string]host.Path

func (e *Edits) indexRepos(host.View) (repoIndex, error) {
	files, err := newEdits(e.env).openAll(reposDir(e.manager), ".repo")
	index := repoIndex{}
	for _, file := range files {
		for _, s := range parseSections(file.text) {
			index[s.id] = cmp.Or(index[s.id], file.path)
		}
	}
	return index, err
}

func (e *Edits) putRPM(r Repository) error {
	if r.suppliesKey() {
		e.Warnings = []string{fmt.Sprintf("key_url, key_text and keyid are for apt; %s takes its key from gpgkey", e.manager)}
	}
	if e.manager != host.Zypper {
		return e.putRepo(r)
	}
	if r.ImportKeys && !r.disabled() {
		e.due = host.Repositories{Refresh: host.RefreshAlways, From: r.Name, ImportKeys: true}
	}
	return e.putRepo(r.forZypper())
}

// putRepo makes r one of the repositories. Settings that r does not name stay.
func (e *Edits) putRepo(r Repository) error {
	file, sections, i, err := e.findRepo(r.Name)
	if err != nil {
		return err
	}
	repo := &section{id: r.Name, entries: []string{"[" + r.Name + "]\n"}}
	if file != nil {
		repo = sections[i]
		e.Old = repo.describe()
	}
	err = r.configure(repo, e.manager)
	if errors.Is(err, fs.ErrNotExist) && e.env.View().RunMode() == host.Offline && isStock(r.Name) {
		return fmt.Errorf("the simulated node lacks the system's own repositories, such as %s, so %w", r.Name, host.ErrDeferred)
	}
	if err != nil {
		return err
	}
	e.New = repo.describe()
	switch {
	case file == nil:
	case r.leaves(file.path):
		file.text = joinSections(slices.Delete(sections, i, i+1))
	default:
		file.text = joinSections(sections)
		return nil
	}
	file, err = e.open(cmp.Or(r.File, reposDir(e.manager).Join(r.Name+".repo")))
	if err != nil {
		return err
	}
	file.addParagraph(joinSections([]*section{repo}))
	return nil
}

// isStock knows the repositories that Rocky Linux, its kin and openSUSE come with.
func isStock(id string) bool {
	family, _, _ := strings.Cut(strings.ToLower(id), "-")
	return slices.Contains(strings.Fields(`baseos appstream crb powertools extras plus devel highavailability ha resilientstorage
		nfv rt sap saphana base updates fedora repo`), family)
}

func (r Repository) configure(repo *section, manager host.PackageManager) error {
	fresh := len(repo.entries) == 1
	repo.set("name", cmp.Or(r.HumanName, repo.get("name"), r.Name))
	if r.Settings.Field("baseurl") != nil || r.Settings.Field("mirrorlist") != nil || r.Settings.Field("metalink") != nil {
		// One kind of address replaces the others.
		for _, name := range []string{"baseurl", "mirrorlist", "metalink"} {
			if r.Settings.Field(name) == nil {
				repo.set(name, "")
			}
		}
	}
	for key, given := range r.Settings.All() {
		name := value.Text(key)
		if name == "" || strings.ContainsAny(name, " \t\r\n=#;[") {
			return fmt.Errorf("%q is not the name of a setting", name)
		}
		same := manager == host.Zypper && !fresh && sameToZypper(name, repo.get(name), settingText(given))
		if !same && !strings.HasPrefix(name, "__") {
			repo.set(name, settingText(given))
		}
	}
	if fresh || r.disabled() || repo.get("enabled") != "" {
		repo.set("enabled", settingText(value.Bool(!r.disabled())))
	}
	for _, comment := range strings.Split(strings.Join(r.Comments, "\n"), "\n") {
		if line := "# " + strings.TrimLeft(comment, "# ") + "\n"; comment != "" && !slices.Contains(repo.entries, line) {
			repo.entries = slices.Insert(repo.entries, 1, line)
		}
	}
	if repo.get("baseurl")+repo.get("mirrorlist")+repo.get("metalink") == "" {
		return host.Missing("a %s repository needs a baseurl, mirrorlist or metalink", manager)
	}
	return nil
}

// describe returns the settings, without the passwords and tokens.
func (s *section) describe() string {
	shown := slices.DeleteFunc(slices.Clone(s.entries), func(entry string) bool {
		return settingOf(entry) == "" || strings.HasSuffix(settingOf(entry), "password")
	})
	var text strings.Builder
	for line := range strings.Lines(strings.Join(shown, "")) {
		words := strings.Split(strings.TrimRight(line, "\r\n"), " ")
		for i, word := range words {
			if name, address, _ := strings.Cut(word, "="); strings.Contains(name, "://") {
				words[i] = host.PublicURL(word)
			} else if address != "" {
				words[i] = name + "=" + host.PublicURL(address)
			}
		}
		text.WriteString(strings.Join(words, " ") + "\n")
	}
	return strings.TrimSpace(text.String())
}

func (e *Edits) dropRepo(id string) error {
	file, sections, i, err := e.findRepo(id)
	if file != nil {
		file.text = joinSections(slices.Delete(sections, i, i+1))
	}
	return err
}
