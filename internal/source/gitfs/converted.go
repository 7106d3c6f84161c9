package gitfs

import (
	"os"
	"path"
	"slices"
	"strings"
)

// A checkout can differ from what git stores, by its line ends, its encoding or a filter. A revision shows
// a file as a checkout would, or a comparison with the disk would find changes in a clean work tree.

// convert adjusts the regular files, by their names below the work tree at.
func (t *tree) convert(repo *repository, at string, names []string) error {
	if _, err := os.Lstat(path.Join(at, ".git")); err != nil {
		return nil
	}
	checkout := &repository{ctx: repo.ctx, locate: []string{"-C", at}}
	var resized, changed []string
	for _, name := range names {
		info, err := os.Lstat(path.Join(at, name))
		switch {
		case err != nil || !info.Mode().IsRegular() || strings.ContainsAny(name, "\"\r\n"):
			changed = append(changed, name)
		case info.Size() != t.entries[path.Join(at, name)].size:
			resized = append(resized, name)
		}
	}
	ids, err := checkout.filter(resized, "\n", "hash-object", "--stdin-paths")
	if err != nil {
		return err
	}
	for i, name := range resized {
		full := path.Join(at, name)
		if ids[i] != t.entries[full].id {
			changed = append(changed, name)
			continue
		}
		t.entries[full].onDisk = true
		if info, err := os.Lstat(full); err == nil {
			t.entries[full].size = info.Size()
		}
	}
	return t.checkOut(checkout, at, changed)
}

// checkOut converts the files that the disk has in another version or not at all. It leaves out those with
// a filter, which may download.
func (t *tree) checkOut(checkout *repository, at string, names []string) error {
	attributes := []string{"filter", "eol", "ident", "working-tree-encoding"}
	const fields = 3 // a name, an attribute and its value
	answers, err := checkout.filter(names, "\x00", append([]string{"check-attr", "-z", "--stdin"}, attributes...)...)
	if err != nil || len(names) == 0 {
		return err
	}
	settings, _ := checkout.output("config", "--get-regexp", `^core\.(autocrlf|eol)$`) // most have neither
	for answer := range slices.Chunk(answers, fields*len(attributes)) {
		has := func(attribute string) bool {
			return answer[fields*slices.Index(attributes, attribute)+2] != "unspecified"
		}
		if has("filter") || settings == "" && !slices.ContainsFunc(attributes, has) {
			continue
		}
		file := t.entries[path.Join(at, answer[0])]
		if file.converted, err = checkout.command("cat-file", "--filters", "--path="+answer[0], file.id).Output(); err != nil {
			return explain(err)
		}
		file.size = int64(len(file.converted))
	}
	return nil
}
