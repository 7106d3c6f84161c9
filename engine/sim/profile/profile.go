// Package profile describes simulated nodes: a fresh system, with what the setting simulate and a test add to it.
package profile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"gosalt/engine/pybridge"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/minion/mine"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/all"
)

// Profile is what a simulated node has beyond a fresh system. As a tagged struct it can be embedded in
// another that package args binds.
type Profile struct {
	OS       string      `salt:"os" doc:"The system to start from: debian, ubuntu, rocky, suse, or a profile of the setting simulate."`
	Grains   *value.Dict `salt:"grains" doc:"Grains, which override those of the system."`
	Packages Packages    `salt:"packages" doc:"The installed packages, with their versions."`
	Files    Files       `salt:"files" doc:"Files by path: their content, or a mapping of content, dir, target, mode, uid and gid."`
	Mine     Mine        `salt:"mine" doc:"What other nodes have published, as in the mine file."`
	Commands Commands    `salt:"commands" doc:"Answers by command, in which * matches any text: the output, or a mapping of stdout, stderr and status."`

	Functions Functions   `salt:"functions" doc:"What execution functions return, by name or by name and arguments, in which * matches any text."`
	Resources Resources   `salt:"resources" doc:"What programs such as databases hold, by kind and name, each with its properties."`
	Vault     *value.Dict `salt:"vault" doc:"Made-up secrets of Vault, each a mapping under its path."`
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
	// Resources maps records to their JSON.
	Resources map[host.Thing][]byte
	// Commands are answers, of which the last that matches counts.
	Commands []image.Answer
	// Functions are answers too.
	Functions []pybridge.Answer
)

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

func (p *Packages) DecodeArg(given value.Value) error {
	*p = Packages{}
	return eachEntry(given, func(name string, version value.Value) (err error) {
		(*p)[name], err = args.Text(version)
		return err
	})
}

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

func (f *Functions) DecodeArg(given value.Value) error {
	return eachEntry(given, func(call string, answer value.Value) error {
		if name, _, _ := strings.Cut(call, " "); !strings.Contains(name, ".") {
			return errors.New("expected the name of a function, such as network.ip_addrs or network.*")
		}
		*f = append(*f, pybridge.Answer{Call: call, Value: answer})
		return nil
	})
}

// longForm makes a mapping of a value that stands for one key.
func longForm(item value.Value, key string) value.Value {
	if _, isMapping := item.(*value.Dict); isMapping {
		return item
	}
	return value.NewDict().With(key, item)
}

func (m *Mine) DecodeArg(given value.Value) error {
	var nodes *value.Dict
	err := args.Decode(&nodes, given)
	if err == nil {
		*m, err = mine.ParseNodes(nodes)
	}
	return err
}

func (r *Resources) DecodeArg(given value.Value) error {
	*r = Resources{}
	var kinds *value.Dict
	if err := args.Decode(&kinds, given); err != nil {
		return err
	}
	shapes := states.Shapes(all.States())
	var faults diag.List
	for _, entry := range kinds.Entries() {
		kind := value.Text(entry.Key)
		shape, known := shapes[kind]
		if !known {
			faults.Add(diag.Errorf(entry.Pos, "unknown kind of record %q", kind).Suggest(kind, maps.Keys(shapes)))
			continue
		}
		faults.Add(diag.At(entry.Pos, r.add(shape, entry.Value)))
	}
	return faults.Err()
}

func (r *Resources) add(shape record.Shape, given value.Value) error {
	var records *value.Dict
	if err := args.Decode(&records, given); err != nil {
		return fmt.Errorf("%s: %w", shape.Kind, err)
	}
	var faults diag.List
	for _, entry := range records.Entries() {
		thing := host.Thing{Kind: shape.Kind, Name: value.Text(entry.Key)}
		data, err := shape.Encode(entry.Value)
		(*r)[thing] = data
		faults.Add(diag.Each(err, func(fault *diag.Error) {
			fault.Pos = fault.Pos.Or(entry.Pos)
			fault.Cause = fmt.Errorf("%s: %w", thing, fault.Cause)
		}))
	}
	return faults.Err()
}
