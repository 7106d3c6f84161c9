// Package alternatives reads the database of update-alternatives, and changes it with that program.
package alternatives

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

const links host.Path = "/etc/alternatives"

// Choice is one program that a name can stand for.
type Choice struct {
	Path     string
	Priority int
}

// Group is a generic name with its choices. A name that is not registered has none.
type Group struct {
	Name, Link string
	Manual     bool
	Choices    []Choice
	// Current is the choice in use, if any.
	Current string

	record host.Path
	// paths are the links that the group had when it was read, with those of its followers.
	paths []host.Path
	// options are those with which each choice was installed. Another --install without them would drop its followers.
	options map[string][]string
}

// Read describes a name.
func Read(view host.View, name string) (Group, error) {
	if err := sysconf.OneWord("the name of an alternative", name); err != nil || strings.Contains(name, "/") {
		return Group{}, cmp.Or(err, fmt.Errorf("the name of an alternative cannot hold a slash: %s", name))
	}
	folder := host.Path("/var/lib/dpkg/alternatives")
	if !sysconf.Exists(view, folder) {
		folder = "/var/lib/alternatives"
	}
	doc, err := file.ReadDocument(view, file.Name(folder.Join(name)), true)
	if err != nil {
		return Group{}, err
	}
	group, err := parseGroup(doc.Text)
	if err != nil {
		return group, fmt.Errorf("%s:%w", doc.Path, err)
	}
	link, err := host.OrAbsent(view.Lstat(links.Join(name)))
	group.Name = name
	group.Current = link.Target
	group.record = doc.Path
	return group, err
}

// parseGroup reads the mode, the link, two lines for each follower and a blank line; then, for each
// choice, its path, its priority and a line for each follower.
func parseGroup(text string) (group Group, err error) {
	lines := file.SplitLines(text)
	if len(lines) < 2 {
		return group, nil
	}
	group.Manual = lines[0] == "manual"
	group.Link = lines[1]
	group.paths = []host.Path{host.Path(group.Link)}
	i := 2
	for ; i+1 < len(lines) && lines[i] != ""; i += 2 {
		group.paths = append(group.paths, links.Join(lines[i]), host.Path(lines[i+1]))
	}
	followers := slices.Collect(slices.Chunk(lines[2:i], 2))
	group.options = map[string][]string{}
	for i++; i+1+len(followers) < len(lines) && lines[i] != ""; i += 2 + len(followers) {
		priority, options, err := parsePriority(lines[i+1])
		if err != nil {
			return group, fmt.Errorf("%d: expected a priority", i+2)
		}
		for n, follower := range followers {
			if target := lines[i+2+n]; target != "" {
				options = append(options, "--slave", follower[1], follower[0], target)
			}
		}
		group.Choices = append(group.Choices, Choice{lines[i], priority})
		group.options[lines[i]] = options
	}
	return group, nil
}

// parsePriority also reads Red Hat's "@family@priority initscript", of which only the priority is always there.
func parsePriority(line string) (priority int, options []string, err error) {
	if rest, hasFamily := strings.CutPrefix(line, "@"); hasFamily {
		var family string
		family, line, _ = strings.Cut(rest, "@")
		options = append(options, "--family", family)
	}
	number, script := sysconf.CutWord(line)
	if script != "" {
		options = append(options, "--initscript", script)
	}
	priority, err = strconv.Atoi(number)
	return priority, options, err
}

// Has reports whether path is a choice.
func (g Group) Has(path string) bool {
	return slices.ContainsFunc(g.Choices, func(c Choice) bool { return c.Path == path })
}

// Change is a run of update-alternatives, and the group as it will leave it.
type Change struct {
	After Group
	words []string
}

// change settles which choice will be in use: of the highest priority, unless one was picked by hand.
func (g Group) change(words ...string) Change {
	g.Manual = g.Manual && g.Has(g.Current)
	if !g.Manual {
		var best Choice
		for i, choice := range g.Choices {
			if i == 0 || choice.Priority > best.Priority || choice.Priority == best.Priority && choice.Path == g.Current {
				best = choice
			}
		}
		g.Current = best.Path
	}
	return Change{g, words}
}

func (g Group) without(path string) []Choice {
	return slices.DeleteFunc(slices.Clone(g.Choices), func(c Choice) bool { return c.Path == path })
}

// Install adds a choice.
func (g Group) Install(link host.Path, choice Choice) Change {
	g.Link = string(link)
	g.Choices = append(g.without(choice.Path), choice)
	words := []string{"--install", g.Link, g.Name, choice.Path, strconv.Itoa(choice.Priority)}
	return g.change(append(words, g.options[choice.Path]...)...)
}

// Remove drops a choice.
func (g Group) Remove(path string) Change {
	g.Choices = g.without(path)
	return g.change("--remove", g.Name, path)
}

// Set picks a choice by hand.
func (g Group) Set(path string) Change {
	g.Manual = true
	g.Current = path
	return g.change("--set", g.Name, path)
}

// Auto lets priorities decide.
func (g Group) Auto() Change {
	g.Manual = false
	return g.change("--auto", g.Name)
}

// Run makes the change, and returns what the program said.
func (c Change) Run(ctx context.Context, h host.Host) (string, error) {
	written := []host.Path{c.After.record, links.Join(c.After.Name), host.Path(c.After.Link)}
	written = slices.DeleteFunc(slices.Concat(written, c.After.paths), isRelative)
	// The program makes each under another name first, which stays if it is killed.
	for _, path := range written {
		written = append(written, path+".dpkg-tmp")
	}
	host.KeepPaths(ctx, h, written...)
	command := host.Command{Argv: append([]string{"update-alternatives"}, c.words...)}
	return tool.RunOrForesee(ctx, h, command, func() error { return c.After.foresee(h) })
}

func isRelative(path host.Path) bool { return !strings.HasPrefix(string(path), "/") }

// foresee writes the group without its followers, which no state reads.
func (g Group) foresee(h host.Host) error {
	if len(g.Choices) == 0 {
		if link, _ := h.Lstat(host.Path(g.Link)); link.Kind == host.Symlink {
			_ = h.Remove(host.Path(g.Link)) // The removals below fail for the same reasons.
		}
		return cmp.Or(h.Remove(g.record), h.Remove(links.Join(g.Name)))
	}
	mode := "auto"
	if g.Manual {
		mode = "manual"
	}
	text := mode + "\n" + g.Link + "\n\n"
	for _, choice := range g.Choices {
		text += fmt.Sprintf("%s\n%d\n", choice.Path, choice.Priority)
	}
	err := cmp.Or(sysconf.Put(h, g.record, text+"\n"), h.PutSymlink(links.Join(g.Name), g.Current, host.Attrs{}))
	if link, _ := h.Lstat(host.Path(g.Link)); err != nil || link.Kind == host.File {
		return err // The program replaces no real file.
	}
	return h.PutSymlink(host.Path(g.Link), string(links.Join(g.Name)), host.Attrs{})
}
