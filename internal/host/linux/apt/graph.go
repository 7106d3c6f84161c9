package apt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"gosalt/internal/host/deb822"
)

// graph is every version of every package in some lists. Its texts lie in mapped files until release.
type graph struct {
	pulling []string
	stanzas []stanza
	// meaning holds the places of the stanzas that have or provide a name.
	meaning map[string][]int32
	mapped  [][]byte
}

type stanza struct {
	list, name string
	text       deb822.Paragraph
}

func newGraph(pulling []string) *graph {
	return &graph{pulling: pulling, meaning: map[string][]int32{}}
}

// addFile maps the list, which may have a hundred megabytes, of a machine that may have little memory.
func (g *graph) addFile(list, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	g.mapped = append(g.mapped, data)
	g.add(list, unsafe.String(&data[0], len(data)))
	return nil
}

func (g *graph) release() {
	for _, data := range g.mapped {
		_ = unix.Munmap(data) // it was mapped whole
	}
}

func (g *graph) add(list, text string) {
	for paragraph := range deb822.Paragraphs(text) {
		next := stanza{list: list, text: paragraph}
		at := int32(len(g.stanzas))
		for field, text := range paragraph.Fields() {
			if strings.EqualFold(field, "Package") {
				next.name = text
				g.meaning[text] = append(g.meaning[text], at)
			} else if strings.EqualFold(field, "Provides") {
				for _, name := range slices.Concat(relations(text)...) {
					g.meaning[name] = append(g.meaning[name], at)
				}
			}
		}
		g.stanzas = append(g.stanzas, next)
	}
}

// relations reads a field such as "a (>= 1), b:any | c" as groups of alternatives.
func relations(field string) (groups [][]string) {
	for group := range strings.SplitSeq(field, ",") {
		var names []string
		for alternative := range strings.SplitSeq(group, "|") {
			words := strings.FieldsFunc(alternative, func(c rune) bool { return c <= ' ' || c == '(' || c == ':' })
			if len(words) > 0 {
				names = append(names, words[0])
			}
		}
		if names != nil {
			groups = append(groups, names)
		}
	}
	return groups
}

// reach follows every alternative and every provider.
func (g *graph) reach(roots []string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		name := withoutArch(queue[0])
		if reached[name] {
			continue
		}
		reached[strings.Clone(name)] = true
		for _, at := range g.meaning[name] {
			if g.stanzas[at].name != name {
				queue = append(queue, g.stanzas[at].name)
				continue
			}
			for _, field := range g.pulling {
				queue = append(queue, slices.Concat(relations(g.stanzas[at].text.Get(field))...)...)
			}
		}
	}
	return reached
}

func (g *graph) write(dir string, names map[string]bool) error {
	lists := map[string][]byte{}
	for _, one := range g.stanzas {
		if one.list != "" && names[one.name] {
			lists[one.list] = append(lists[one.list], one.text...)
		}
	}
	for list, text := range lists {
		if err := os.WriteFile(filepath.Join(dir, list), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}
