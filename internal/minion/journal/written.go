package journal

import (
	"errors"
	"maps"

	"gosalt/internal/host"
)

// Marks has, for each path that gosalt has created, the mark of the content that it last left there.
type Marks map[host.Path]string

func (j *Journal) marks() document[Marks] { return document[Marks]{path: j.dir.Join("written.json")} }

// Marks returns none if the file is damaged, so that nothing counts as gosalt's own.
func (j *Journal) Marks(view host.FileView) (Marks, error) {
	marks, err := j.marks().load(view)
	if marks == nil || errors.Is(err, ErrDamaged) {
		marks = Marks{}
	}
	if errors.Is(err, ErrDamaged) {
		return marks, nil
	}
	return marks, err
}

// UpdateMarks lets change alter the marks, and drops those of paths that lie in nothing which gosalt has created.
func (j *Journal) UpdateMarks(h host.Host, managed Managed, change func(Marks)) error {
	old, err := j.Marks(h)
	if err != nil {
		return err
	}
	marks := maps.Clone(old)
	change(marks)
	origins := managed.origins()
	maps.DeleteFunc(marks, func(path host.Path, _ string) bool {
		for ; path != path.Dir(); path = path.Dir() {
			if origins[host.Thing{Kind: host.FileThing, Name: string(path)}] == Created {
				return false
			}
		}
		return true
	})
	if maps.Equal(old, marks) {
		return nil
	}
	return j.marks().save(h, marks)
}
