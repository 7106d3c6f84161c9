package acl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	accounts "gosalt/modules/file"
)

// Type is a kind of entry, such as user or default:group.
type Type struct {
	text      string
	class     class
	isDefault bool
}

func (t *Type) DecodeArg(given value.Value) error {
	t.text = value.Text(given)
	word := strings.TrimPrefix(strings.TrimPrefix(t.text, "default:"), "d:")
	t.isDefault = word != t.text
	classes := map[string]class{
		"user": user, "u": user, "group": group, "g": group, "mask": mask, "m": mask, "other": other, "o": other,
	}
	t.class = classes[word]
	if t.class == 0 {
		return errors.New("the type of an ACL is user, group, mask or other, with or without default: before it")
	}
	return nil
}

func (t Type) String() string { return t.text }

// subject looks up a name. Without one, the entry is that of the file's own user or group.
func (t Type) subject(view host.View, name string) (subject, error) {
	switch {
	case t.class == mask, t.class == other:
		return subject{class: t.class}, nil
	case name == "" && t.class == user:
		return subject{class: owner}, nil
	case name == "":
		return subject{class: owningGroup}, nil
	case t.class == user:
		attrs, err := accounts.Ownership{User: name}.Attrs(view)
		return named(user, attrs.UID, err)
	}
	attrs, err := accounts.Ownership{Group: name}.Attrs(view)
	return named(group, attrs.GID, err)
}

func named(kind class, id *int, err error) (subject, error) {
	if err != nil {
		return subject{}, err
	}
	return subject{kind, uint32(*id)}, nil
}

// Perms are rights as setfacl takes them.
type Perms struct {
	text   string
	rights rights
}

func (p *Perms) DecodeArg(given value.Value) (err error) {
	p.text, err = args.Text(given)
	if len(p.text) == 1 && p.text >= "0" && p.text <= "7" {
		p.rights = rights(p.text[0] - '0')
		return nil
	}
	if strings.Trim(p.text, "rwxX-") != "" {
		return fmt.Errorf("%q is neither an octal digit nor letters from rwxX-", p.text)
	}
	for i, letter := range "rwx" {
		if strings.ContainsRune(p.text, letter) {
			p.rights |= 4 >> i
		}
	}
	return err
}

func (p Perms) String() string { return p.text }

// on works out X, which is x for a folder and for a file where any entry has it. Going by the mode would miss an
// entry that the mask holds back, and grant x in the next run, once the edit has widened the mask.
func (p Perms) on(f file) rights {
	runs := slices.ContainsFunc(f.access.subjects(), func(who subject) bool { return f.access[who]&execute != 0 })
	if strings.Contains(p.text, "X") && (f.info.Kind == host.Dir || runs) {
		return p.rights | execute
	}
	return p.rights
}

// Edit is a change of the entries of one type.
type Edit struct {
	Type  Type
	Names []string
	// Perms is nil to remove the entries.
	Perms   *Perms
	Recurse bool
	// Wipe first removes all other entries from each file that has to change, or from all with Always.
	Wipe, Always bool
}

// Work is what an Edit comes to.
type Work struct {
	// Old holds the rights that the first of the names has at the path itself, if it has an entry.
	Old           string
	before, after []file
}

// Prepare changes nothing.
func (e Edit) Prepare(view host.View, path host.Path) (Work, error) {
	files, err := read(view, path, e.Recurse)
	if err != nil {
		return Work{}, err
	}
	subjects, err := e.subjects(view)
	if err != nil {
		return Work{}, err
	}
	if e.Type.isDefault && e.Perms != nil && files[0].info.Kind != host.Dir {
		return Work{}, fmt.Errorf("%s is not a directory, so it cannot have a default ACL", path)
	}
	var work Work
	if len(subjects) > 0 {
		if old, had := e.listOf(files[0])[subjects[0]]; had {
			work.Old = old.String()
		}
	}
	for _, old := range files {
		edited := e.apply(old.clone(), subjects)
		if e.Wipe && (e.Always || !edited.equals(old)) {
			edited = old.clone()
			edited.wipe()
			edited = e.apply(edited, subjects)
		}
		if !edited.equals(old) {
			work.before = append(work.before, old)
			work.after = append(work.after, edited)
		}
	}
	return work, nil
}

func (e Edit) subjects(view host.View) (subjects []subject, err error) {
	for _, name := range e.Names {
		who, err := e.Type.subject(view, name)
		switch {
		case e.Perms == nil && errors.As(err, new(host.MissingError)): // nothing can be granted to it by name
		case err != nil:
			return nil, err
		case e.Perms == nil && !who.isNamed() && who.class != mask && !e.Type.isDefault:
			return nil, errors.New("the entries of a file's owner, its group and others cannot be removed; give acl_name")
		default:
			subjects = append(subjects, who)
		}
	}
	return subjects, nil
}

func (e Edit) listOf(f file) list {
	if e.Type.isDefault {
		return f.defaults
	}
	return f.access
}

// apply leaves the mask alone while the entries are right, so that it does not fight a state that sets the mode.
func (e Edit) apply(f file, subjects []subject) file {
	if e.Type.isDefault && f.info.Kind != host.Dir || len(subjects) == 0 {
		return f
	}
	entries := e.listOf(f)
	old := f.clone()
	if len(entries) == 0 && e.Perms != nil {
		maps.Copy(entries, f.access.base())
	}
	for _, who := range subjects {
		delete(entries, who)
		if e.Perms != nil {
			entries[who] = e.Perms.on(old)
		}
	}
	if f.equals(old) || e.Type.class == mask && e.Perms != nil {
		return f
	}
	entries.mend(f.access.base())
	return f
}

// mend makes a list valid after an edit. A default ACL that lost one of its three base entries and
// names nobody is gone; any other gets them back.
func (l list) mend(base list) {
	names := slices.ContainsFunc(l.subjects(), subject.isNamed)
	for who, granted := range base {
		if _, has := l[who]; has {
			continue
		}
		if !names {
			clear(l)
			return
		}
		l[who] = granted
	}
	l.remask()
}

// Paths lists the files that change.
func (w Work) Paths() (paths []host.Path) {
	for _, changed := range w.after {
		paths = append(paths, changed.path)
	}
	return paths
}

// Write makes the changes.
func (w Work) Write(h host.Host) error {
	for i, changed := range w.after {
		if err := changed.write(h, w.before[i]); err != nil {
			return err
		}
	}
	return nil
}
