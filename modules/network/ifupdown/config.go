package ifupdown

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/py/pattern"
	"gosalt/modules/file"
)

// MainFile is where ifupdown starts to read.
const MainFile host.Path = "/etc/network/interfaces"

// Config is the main file and those that it includes, with edits that are not yet saved.
type Config struct {
	view  host.View
	parts []*part
}

type part struct {
	file.Document
	blocks []block
}

func (p *part) edited() bool { return render(p.blocks) != p.Text }

func Read(view host.View) (*Config, error) {
	config := &Config{view: view}
	_, err := config.open(MainFile)
	return config, err
}

// open reads a file once, and then what it includes.
func (c *Config) open(path host.Path) (*part, error) {
	document, err := file.ReadDocument(c.view, file.Name(path), true)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(c.parts, func(p *part) bool { return p.Path == document.Path }); at >= 0 {
		return c.parts[at], nil
	}
	opened := &part{Document: document, blocks: parse(document.Text)}
	c.parts = append(c.parts, opened)
	for _, glob := range opened.globs() {
		for _, included := range c.expand("/", strings.Split(glob, "/")[1:]) {
			if _, err := c.open(included); err != nil {
				return nil, err
			}
		}
	}
	return opened, nil
}

// runParts ends a glob that stands for source-directory, which skips names with a dot and the like.
const runParts = "<run-parts>"

func (p *part) globs() (globs []string) {
	for _, b := range p.blocks {
		if b.keyword() != "source" && b.keyword() != "source-directory" {
			continue
		}
		for _, word := range b.words[1:] {
			glob := p.Path.Dir().Join(word)
			if strings.HasPrefix(word, "/") {
				glob = host.Path("/").Join(word)
			}
			if b.keyword() == "source-directory" {
				glob = glob.Join(runParts)
			}
			globs = append(globs, string(glob))
		}
	}
	return globs
}

func fits(glob, name string) bool {
	if glob == runParts {
		return !pattern.Glob("*[!a-zA-Z0-9_-]*", name)
	}
	return pattern.Glob(glob, name) && strings.HasPrefix(name, ".") == strings.HasPrefix(glob, ".")
}

func (c *Config) expand(at host.Path, steps []string) (found []host.Path) {
	if len(steps) == 0 {
		if info, err := c.view.Stat(at); err != nil || info.Kind != host.File {
			return nil
		}
		return []host.Path{at}
	}
	members, _ := c.view.ReadDir(at) // ifupdown skips what it cannot list
	for _, member := range members {
		if fits(steps[0], member.Name) {
			found = append(found, c.expand(at.Join(member.Name), steps[1:])...)
		}
	}
	return found
}

func (c *Config) Interface(name string) Interface {
	found := Interface{Name: name}
	for _, p := range c.parts {
		for _, b := range p.blocks {
			found.Auto = found.Auto || b.starts(name) && b.isAuto()
			found.Hotplug = found.Hotplug || b.starts(name) && b.isHotplug()
			if b.defines(name) {
				words := slices.Concat(b.words, []string{"", ""})
				found.Stanzas = append(found.Stanzas, Stanza{Family: words[2], Method: words[3], Options: b.options})
			}
		}
	}
	return found
}

// RestingOn returns those of names that are VLANs or aliases of parent.
func (c *Config) RestingOn(parent string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.Interface(name).restsOn(parent) })
}

// Port is a link in a bridge.
type Port struct{ Name, Bridge string }

// Ports returns those of links that one of bridges names as its port.
func (c *Config) Ports(links, bridges []string) (ports []Port) {
	for _, bridge := range bridges {
		for _, name := range strings.Fields(strings.Join(c.Interface(bridge).Values("bridge-ports"), " ")) {
			port := Port{name, bridge}
			if slices.Contains(links, name) && !slices.Contains(ports, port) {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// Source makes the main file include a glob.
func (c *Config) Source(glob string) {
	main := c.parts[0]
	known := func(b block) bool { return b.keyword() == "source" && slices.Contains(b.words[1:], glob) }
	if !slices.ContainsFunc(main.blocks, known) {
		main.blocks = append(main.blocks, parse("source "+glob+"\n")...)
	}
}

// Set gives the interface one definition. It goes into the file at path, or without one stays where it is.
func (c *Config) Set(wanted Interface, path host.Path) error {
	defines := func(b block) bool { return b.defines(wanted.Name) }
	holds := func(p *part) bool { return slices.ContainsFunc(p.blocks, defines) }
	home := c.parts[max(0, slices.IndexFunc(c.parts, holds))]
	if path != "" {
		var err error
		if home, err = c.include(path); err != nil {
			return err
		}
	}
	old := c.Interface(wanted.Name)
	if old.SameLink(wanted) && old.Auto == wanted.Auto && old.Hotplug == wanted.Hotplug && holds(home) {
		return nil
	}
	if !holds(home) {
		home.blocks = append(home.blocks, block{words: []string{"iface", wanted.Name}})
	}
	at := slices.IndexFunc(home.blocks, defines)
	for _, p := range c.parts {
		for i, b := range p.blocks {
			p.blocks[i] = b.without(wanted.Name)
		}
	}
	home.blocks = slices.Insert(home.blocks, at, parse(wanted.startText()+wanted.stanzaText())...)
	return nil
}

func (b block) without(name string) block {
	if !b.starts(name) {
		if b.defines(name) {
			return block{}
		}
		return b
	}
	others := slices.DeleteFunc(slices.Clone(b.words[1:]), func(word string) bool { return word == name })
	if len(others) == 0 {
		return block{}
	}
	words := slices.Concat(b.words[:1], others)
	return block{words: words, text: strings.Join(words, " ") + "\n"}
}

// include opens a file, and sees to it that ifupdown reads it.
func (c *Config) include(path host.Path) (*part, error) {
	included := path == MainFile
	for _, p := range c.parts {
		for _, glob := range p.globs() {
			included = included || slices.EqualFunc(strings.Split(glob, "/"), strings.Split(string(path), "/"), fits)
		}
	}
	if !included {
		c.Source(string(path))
	}
	return c.open(path)
}

func (c *Config) Edited() bool { return slices.ContainsFunc(c.parts, (*part).edited) }

// EditedPaths are the files that Save writes.
func (c *Config) EditedPaths() (paths []host.Path) {
	for _, p := range c.parts {
		if p.edited() {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

func (c *Config) Save(h host.Host) error {
	for _, p := range slices.Backward(c.parts) {
		if !p.edited() {
			continue
		}
		if err := host.MakeDirs(h, p.Path.Dir(), host.Attrs{}); err != nil {
			return err
		}
		if err := p.Save(h, render(p.blocks), "", host.Attrs{}); err != nil {
			return err
		}
	}
	return nil
}

// Restore undoes Save.
func (c *Config) Restore(h host.Host) (err error) {
	for _, p := range c.parts {
		switch {
		case !p.edited():
		case p.Exists():
			err = errors.Join(err, p.Save(h, p.Text, "", host.Attrs{}))
		default:
			err = errors.Join(err, h.Remove(p.Path))
		}
	}
	return err
}
