package node

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/mine"
	"gosalt/internal/value"
)

// Profile is what a simulated node has beyond a fresh system. As a tagged struct it can be embedded in
// another that package args binds.
type Profile struct {
	OS       string      `salt:"os" doc:"The system to start from: debian, ubuntu, rocky, or a profile of the setting simulate."`
	Grains   *value.Dict `salt:"grains" doc:"Grains, which override those of the system."`
	Packages Packages    `salt:"packages" doc:"The installed packages, with their versions."`
	Files    Files       `salt:"files" doc:"Files by path: their content, or a mapping of content, dir, target, mode, uid and gid."`
	Mine     Mine        `salt:"mine" doc:"What other nodes have published, as in the mine file."`
	Commands Commands    `salt:"commands" doc:"Answers by command, in which * matches any text: the output, or a mapping of stdout, stderr and status."`

	// Guess, if set, replaces the empty answers to unknown commands and queries of the mine.
	Guess *host.Result
}

// The parts of a Profile, each of which reads itself from YAML.
type (
	// Packages maps names to versions.
	Packages map[string]string
	// Files maps paths to what they hold.
	Files map[host.Path]image.File
	// Mine is the nodes that have published something.
	Mine []mine.Node
	// Commands are answers, of which the last that matches counts.
	Commands []image.Answer
)

// DecodeArg implements args.Decoder.
func (p *Profile) DecodeArg(given value.Value) error { return bindMapping(p, given) }

func bindMapping[T any](target *T, given value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, given); err != nil {
		return err
	}
	return args.Bind(target, value.Args{Keywords: fields})
}

// eachEntry reads the entries of a mapping, and stops at the first fault.
func eachEntry(given value.Value, read func(key string, item value.Value) error) error {
	var mapping *value.Dict
	if err := args.Decode(&mapping, given); err != nil {
		return err
	}
	for _, entry := range mapping.Entries() {
		if err := read(value.Text(entry.Key), entry.Value); err != nil {
			return fmt.Errorf("%s: %w", value.Text(entry.Key), err)
		}
	}
	return nil
}

// DecodeArg implements args.Decoder.
func (p *Packages) DecodeArg(given value.Value) error {
	*p = Packages{}
	return eachEntry(given, func(name string, version value.Value) (err error) {
		(*p)[name], err = args.Text(version)
		return err
	})
}

// DecodeArg implements args.Decoder.
func (f *Files) DecodeArg(given value.Value) error {
	*f = Files{}
	return eachEntry(given, func(name string, item value.Value) error {
		var file struct {
			Content string    `salt:"content"`
			Dir     bool      `salt:"dir"`
			Target  string    `salt:"target"`
			Mode    host.Mode `salt:"mode"`
			UID     int       `salt:"uid"`
			GID     int       `salt:"gid"`
		}
		path, err := host.ParsePath(name)
		err = cmp.Or(err, bindMapping(&file, longForm(item, "content")))
		(*f)[path] = image.File(file)
		return err
	})
}

// DecodeArg implements args.Decoder.
func (c *Commands) DecodeArg(given value.Value) error {
	return eachEntry(given, func(command string, item value.Value) error {
		var answer struct {
			Command string
			Status  int    `salt:"status"`
			Stdout  string `salt:"stdout"`
			Stderr  string `salt:"stderr"`
		}
		answer.Command = command
		err := bindMapping(&answer, longForm(item, "stdout"))
		*c = append(*c, image.Answer(answer))
		return err
	})
}

// longForm makes a mapping of a value that stands for one key.
func longForm(item value.Value, key string) value.Value {
	if _, isMapping := item.(*value.Dict); isMapping {
		return item
	}
	return value.NewDict().With(key, item)
}

// DecodeArg implements args.Decoder.
func (m *Mine) DecodeArg(given value.Value) error {
	var nodes *value.Dict
	err := args.Decode(&nodes, given)
	if err == nil {
		*m, err = mine.ParseNodes(nodes)
	}
	return err
}

// system is a built-in profile with all that has been added to it. It is never changed.
type system struct {
	machine image.Profile
	grains  *value.Dict
	mine    Mine
}

func (s system) with(more Profile) system {
	if len(more.Packages)+len(more.Files)+len(more.Commands) > 0 {
		s.machine = s.machine.Extend(image.Profile{Packages: more.Packages, Files: more.Files, Commands: more.Commands})
	}
	if more.Grains.Len() > 0 {
		s.grains = value.DeepCopy(s.grains)
		value.Update(s.grains, value.DeepCopy(more.Grains), false)
	}
	s.machine.Guess = more.Guess
	s.mine = slices.Concat(s.mine, more.Mine)
	return s
}

// simulation is the setting simulate.
type simulation struct {
	Profile
	Named namedProfiles `salt:"profiles"`
}

type namedProfiles map[string]Profile

// DecodeArg implements args.Decoder.
func (n *namedProfiles) DecodeArg(given value.Value) error {
	*n = namedProfiles{}
	return eachEntry(given, func(name string, item value.Value) error {
		var profile Profile
		err := profile.DecodeArg(item)
		(*n)[name] = profile
		return err
	})
}

// UnknownOSError is the fault of a name that is neither a built-in system nor a profile.
type UnknownOSError struct {
	Name  string
	Known []string
}

func (e *UnknownOSError) Error() string {
	return fmt.Sprintf("unknown system %q; use %s", e.Name, strings.Join(e.Known, ", "))
}

// system layers a built-in system, what the setting gives every node, and the named profile.
func (s *simulation) system(name string, staticGrains *value.Dict) (system, error) {
	named, isNamed := s.Named[name]
	base := name
	if isNamed {
		base = cmp.Or(named.OS, s.OS, "debian")
		if _, err := image.Builtin(name); err == nil && named.OS == "" {
			base = name
		}
	}
	machine, err := image.Builtin(base)
	if err != nil {
		known := []string{"debian", "ubuntu", "rocky"}
		if !isNamed {
			known = append(known, slices.Sorted(maps.Keys(s.Named))...)
		}
		return system{}, &UnknownOSError{base, known}
	}
	return system{machine: machine, grains: staticGrains}.with(s.Profile).with(named), nil
}

func readSimulation(setting *value.Dict) (*simulation, error) {
	read := &simulation{}
	return read, diag.Each(args.Bind(read, value.Args{Keywords: setting}), func(fault *diag.Error) {
		fault.Cause = fmt.Errorf("simulate: %w", fault.Cause)
	})
}
