package sim

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"gosalt/modules/file"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion/journal"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/states"
)

// File is a regular file that states look after, as it is after the run.
type File struct {
	// Content is nil if it cannot be told offline, as for a download. Err, which is masked, then says why.
	Content host.Content
	Err     error
	// Faulty says that Err is the project's fault, and no limit of the simulation.
	Faulty bool
	// States are those that name the file, in running order.
	States []*low.Chunk
	// Private says that a report shows the content without its values: others cannot read it on the node, or it is the pillar's.
	Private bool
}

// Hidden reports whether a state keeps the content out of reports.
func (f *File) Hidden() bool { return f.told(false) }

// told reports whether a state's show_changes says so.
func (f *File) told(show bool) bool {
	return slices.ContainsFunc(f.States, func(state *low.Chunk) bool {
		given := state.Arguments.Field("show_changes")
		return given != nil && value.Truth(given) == show
	})
}

// collector follows a run for the files that it fails to write: a simulated node lacks the folders and
// users that packages bring, and cannot tell what a guard would say.
type collector struct {
	*Rendering
	ctx       context.Context
	unwritten map[host.Path]*File
}

func (*collector) Starting(string, int) {}

func (c *collector) Finished(result *engine.Result) {
	state := result.Chunk
	path, err := host.ParsePath(state.Name)
	if err != nil || !writesOneFile(c.Job.Decoded(state).Definition) {
		return
	}
	if result.Status == engine.Succeeded && !result.Guarded && !result.Skipped {
		return
	}
	content, err := c.planned(state)
	// A source may be missing only here, as certificates are that a master makes.
	unknowable := errors.Is(err, host.ErrDeferred) || errors.Is(err, args.ErrUnsupported) || errors.Is(err, fs.ErrNotExist) ||
		errors.Is(err, fileroots.ErrNotFound)
	err = diag.At(state.Pos, err)
	if !unknowable && !result.Guarded && !result.Skipped {
		c.faults.Add(err)
	}
	if content != nil || err != nil {
		c.unwritten[path] = &File{Content: content, Err: c.Secrets.Error(err), Faulty: err != nil && !unknowable}
	}
}

func writesOneFile(definition states.Definition) bool {
	if definition.New == nil {
		return false
	}
	_, writes := definition.New().(states.Writer)
	return writes && !fillsFolder(definition)
}

func fillsFolder(definition states.Definition) bool {
	_, writes := definition.New().(states.Writer)
	sharer, shares := definition.New().(states.Sharer)
	return writes && shares && sharer.Sharing() == states.AsFolder
}

// planned runs one state on a scratch copy of the node, freed from all that needs a real one.
func (c *collector) planned(chunk *low.Chunk) (host.Content, error) {
	definition, err := c.project.States.State(chunk.FullFunction())
	if err != nil {
		return nil, err
	}
	state, arguments := definition.New(), chunk.Arguments.Copy().With("makedirs", value.Bool(true))
	arguments.Delete(value.Str("check_cmd"))
	if err := args.Pick(state, arguments); err != nil {
		return nil, host.ErrDeferred // It has slots, or a fault that Compile has reported.
	}
	scratch := anyOwner{overlay.New(c.Host(), overlay.Options{})}
	env := c.Node.Env.In(chunk.Env).On(scratch)
	plan, err := state.Plan(c.ctx, &states.Env{Env: env, Journal: journal.Open(env.Config.StateDir()), Declaration: chunk.Declaration})
	if err == nil && plan.Apply != nil {
		_, err = plan.Apply(c.ctx, scratch)
	}
	if err != nil {
		return nil, err
	}
	content, err := scratch.Content(host.Path(chunk.Name))
	if err != nil {
		return nil, nil // With create: false there is no file.
	}
	return content, nil
}

// anyOwner is a machine on which a user or group that is missing is root.
type anyOwner struct{ host.Host }

func (a anyOwner) User(name string) (host.User, error) {
	if user, err := a.Host.User(name); err == nil {
		return user, nil
	}
	return host.User{Name: name}, nil
}

func (a anyOwner) Group(name string) (host.Group, error) {
	if group, err := a.Host.Group(name); err == nil {
		return group, nil
	}
	return host.Group{Name: name}, nil
}

func (c *collector) collect() map[host.Path]*File {
	files, machine := c.unwritten, c.Host()
	add := func(path host.Path, state *low.Chunk) {
		if files[path] == nil {
			content, err := machine.Content(path)
			if err != nil {
				return
			}
			files[path] = &File{Content: content}
		}
		files[path].States = append(files[path].States, state)
		info, err := machine.Stat(path)
		unreadable := err == nil && file.IsPrivateMode(&info.Mode)
		files[path].Private = (files[path].Private || unreadable || c.isPrivate(c.ctx, state)) && !files[path].told(true)
	}
	for _, state := range c.States {
		definition := c.Job.Decoded(state).Definition
		path, err := host.ParsePath(state.Name)
		if err != nil || definition.Subject != host.FileThing {
			continue
		}
		// A state that makes a link has no say in what that leads to.
		if info, _ := machine.Lstat(path); info.Kind != host.Symlink || writesOneFile(definition) {
			add(path, state)
		}
		if fillsFolder(definition) {
			members, _ := host.Tree(machine, path, -1)
			for _, member := range members {
				add(member.Path, state)
			}
		}
	}
	return files
}
