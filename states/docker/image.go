package docker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cp"
	"gosalt/modules/docker"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type ImagePresent struct {
	Name       docker.Reference `salt:"name,required" doc:"The image."`
	Tag        string           `salt:"tag" doc:"Its tag, unless the name has one; by default latest."`
	Build      host.Path        `salt:"build" doc:"A directory to build it from, in place of a pull."`
	Load       string           `salt:"load" doc:"The path or URL of an archive to load it from, in place of a pull."`
	Force      bool             `salt:"force" doc:"Get it on every run. That is a change only if it brings another image."`
	Dockerfile string           `salt:"dockerfile" doc:"With build, another file than Dockerfile."`
	Keywords   *value.Dict      `salt:"kwargs" doc:"With build, a mapping with buildargs or cache."`

	_ args.Inert       `salt:"insecure_registry|client_timeout|base|pillarenv|pillar"`
	_ args.Unsupported `salt:"sls"`

	building docker.Building
}

func (p *ImagePresent) Validate() error {
	if p.Build != "" && p.Load != "" {
		return errors.New("only one of build and load can be given")
	}
	if p.Tag != "" {
		if err := p.Name.DecodeArg(value.Str(string(p.Name) + ":" + p.Tag)); err != nil {
			return err
		}
	}
	return args.Bind(&p.building, value.Args{Keywords: p.Keywords})
}

func (*ImagePresent) Records() record.Shape { return docker.Images().Shape() }

func (p *ImagePresent) Owns() []host.Thing { return []host.Thing{docker.Images().Thing(p.Name.Key())} }

func (*ImagePresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	return seek(ctx, env, docker.Images(), thing)
}

func (p *ImagePresent) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	forced := *p
	forced.Force = true
	return forced.Plan(ctx, env)
}

func (p *ImagePresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name := p.Name.Key()
	old, err := p.Name.Find(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if old != nil && !p.Force {
		return states.Unchanged("Image %s already present", name), nil
	}
	done, get, obstacle := p.source(env.Env)
	preview := states.Report{Comment: "Image " + name + " would be " + done, Changes: step.Change(done, name)}
	if obstacle != nil {
		return states.Blocked(preview, obstacle)
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		image, err := p.Name.Obtain(ctx, env.Env, h, get)
		if err != nil {
			return states.Report{}, err
		}
		report := states.Report{Comment: "Image " + name + " was " + done}
		switch {
		case old == nil:
			report.Changes = step.Change(done, name).With("Id", value.Str(image.ID))
		case old.ID != image.ID:
			ids := modules.OldAndNew(value.Str(old.ID), value.Str(image.ID))
			report.Changes = step.Change(done, name).With("Id", ids)
		default:
			report.Comment += ", but there were no changes"
		}
		return report, nil
	}}, nil
}

func (p *ImagePresent) source(env *minion.Env) (done string, get docker.Change, obstacle error) {
	switch {
	case p.Build != "":
		if _, err := env.View().Stat(p.Build); err != nil {
			return "built", nil, err
		}
		return "built", p.Name.Build(p.Build, p.Dockerfile, p.building), host.CheckLinks(env.View(), p.Build)
	case p.Load != "":
		archive, err := cp.Locate(env, p.Load)
		return "loaded", p.Name.Load(env, archive), err
	}
	return "pulled", p.Name.Pull, nil
}

type ImageAbsent struct {
	Name   string             `salt:"name" doc:"The image, unless images is given."`
	Images []docker.Reference `salt:"images" doc:"Several images."`
	Force  bool               `salt:"force" doc:"Remove the name even if a container has the image."`
}

func (a *ImageAbsent) Validate() error {
	if a.Images != nil {
		return nil
	}
	return args.Decode(&a.Images, value.Str(a.Name))
}

func (a *ImageAbsent) Removes(thing host.Thing) bool {
	return slices.ContainsFunc(a.Images, func(name docker.Reference) bool {
		return thing == docker.Images().Thing(name.Key())
	})
}

func (a *ImageAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	var steps step.Sequence
	for _, name := range a.Images {
		found, err := name.Find(ctx, env.Env)
		if err != nil {
			return states.Plan{}, err
		}
		if found == nil {
			steps.Say(fmt.Sprintf("Image %s is not present", name))
			continue
		}
		if err := a.checkUnused(ctx, env.Env, name, found.ID); err != nil {
			return states.Plan{}, err
		}
		remove := docker.Doing("rmi", fmt.Sprint("--force=", a.Force), string(name))
		steps.Add(
			fmt.Sprintf("Image %s would be removed", name), fmt.Sprintf("Image %s was removed", name),
			name.Key(), value.Str("Absent"),
			func(ctx context.Context, h host.Host) error {
				docker.Images().Keep(ctx, env.Env, h, name.Key(), nil)
				return docker.Images().Become(ctx, h, map[string]*docker.Image{name.Key(): nil}, remove)
			},
		)
	}
	return steps.Plan("\n"), nil
}

// checkUnused follows the daemon, which keeps the last tag of a container's image.
func (a *ImageAbsent) checkUnused(ctx context.Context, env *minion.Env, name docker.Reference, id string) error {
	if a.Force || id == "" {
		return nil
	}
	all, err := docker.Images().All(ctx, env)
	if err != nil {
		return err
	}
	for other, image := range all {
		if image.ID == id && other != name.Key() && !strings.Contains(other, "sha256:") {
			return nil
		}
	}
	users, err := docker.ContainersThat(ctx, env, func(c docker.Container) bool { return c.ImageID == id })
	if err == nil && users != nil {
		err = fmt.Errorf("the image %s is that of %s; remove the container first, or set force", name, users[0])
	}
	return err
}
