package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/docker"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type ContainerRunning struct {
	Name docker.Name `salt:"name,required" doc:"The container."`
	docker.Options
	Force           bool   `salt:"force" doc:"Replace it on every run."`
	WatchAction     string `salt:"watch_action" default:"force" doc:"What a watch does: force replaces it, and a signal such as SIGHUP is sent to it."`
	Start           bool   `salt:"start" default:"true" doc:"Set to false to start it only when it is first made."`
	ShutdownTimeout *int   `salt:"shutdown_timeout" doc:"The seconds that a replaced container has to stop."`
}

func (r *ContainerRunning) Validate() error {
	if !regexp.MustCompile(`^(force|[A-Z0-9+-]+)$`).MatchString(r.WatchAction) {
		return errors.New("watch_action must be force, or a signal such as SIGHUP")
	}
	return r.Options.Validate()
}

func (*ContainerRunning) Records() record.Shape { return docker.Containers().Shape() }

func (r *ContainerRunning) Owns() []host.Thing {
	return []host.Thing{docker.Containers().Thing(string(r.Name))}
}

func (*ContainerRunning) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	return seek(ctx, env, docker.Containers(), thing)
}

func (r *ContainerRunning) Reaction() states.Reaction {
	if r.WatchAction == "force" {
		return states.Restarts
	}
	return states.Reloads
}

func (r *ContainerRunning) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	if r.WatchAction == "force" {
		forced := *r
		forced.Force = true
		return forced.Plan(ctx, env)
	}
	found, err := docker.Containers().Need(ctx, env.Env, string(r.Name))
	if err != nil {
		return states.Plan{}, err
	}
	if found.State == docker.Stopped {
		return states.Unchanged("Container '%s' is not running, so it gets no signal", r.Name), nil
	}
	send := docker.Doing("kill", "--signal="+r.WatchAction, string(r.Name))
	return step.Plan(
		"Signal "+r.WatchAction+" would be sent to container", "Sent signal "+r.WatchAction+" to container",
		step.Change("signal", r.WatchAction),
		func(ctx context.Context, h host.Host) error {
			return r.Name.Turn(ctx, env.Env, h, *found, found.State, send)
		},
	), nil
}

func (r *ContainerRunning) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	course, err := r.survey(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if course.changes.Len() == 0 {
		return states.Unchanged("Container '%s' is already configured as specified", r.Name), nil
	}
	preview := course.report("would be")
	if err := r.CheckNeeds(ctx, env.Env); err != nil {
		return states.Blocked(preview, err)
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if course.image != nil {
			return course.apply(ctx, env.Env, h)
		}
		// What the image holds decides whether the container differs.
		if _, err := obtain(ctx, env.Env, h, r.Image); err != nil {
			return states.Report{}, err
		}
		informed, err := r.survey(ctx, env.On(h))
		if err != nil {
			return states.Report{}, err
		}
		informed.changes.With("pulled", value.Str(r.Image))
		return informed.apply(ctx, env.Env, h)
	}}, nil
}

// course is the way from a container as it is to the one that is wanted.
type course struct {
	*ContainerRunning
	// image and old are nil if they are missing.
	image *docker.Image
	old   *docker.Container
	// leftover says that a killed run has left the container that it was replacing.
	leftover bool
	wanted   docker.Container
	creates  bool
	changes  *value.Dict
	verbs    []string
	secrets  *secret.Set
}

// aside is the name of a container while it is being replaced.
func (r *ContainerRunning) aside() docker.Name { return r.Name + "-gosalt-old" }

func (r *ContainerRunning) survey(ctx context.Context, env *minion.Env) (*course, error) {
	c := &course{ContainerRunning: r, changes: value.NewDict(), secrets: env.Keyring.Secrets}
	var err error
	if c.old, err = docker.Containers().Find(ctx, env, string(r.Name)); err != nil {
		return nil, err
	}
	leftover, err := docker.Containers().Find(ctx, env, string(r.aside()))
	if err != nil {
		return nil, err
	}
	if c.image, err = r.Image.Find(ctx, env); err != nil {
		return nil, err
	}
	if c.image == nil {
		c.changes.With("pulled", value.Str(r.Image))
	}
	if leftover != nil {
		c.leftover = true
		c.changes.With("removed", value.Str(r.aside()))
	}
	c.wanted = r.Wanted(*cmp.Or(c.image, &docker.Image{}))
	if c.old == nil {
		c.creates = true
		c.verbs = []string{"created"}
		c.wanted.State = docker.Running
		c.changes.With("state", modules.OldAndNew(value.None, value.Str(docker.Running)))
		return c, nil
	}
	c.compare()
	return c, nil
}

func (c *course) compare() {
	differences := value.NewDict()
	if c.image == nil || c.old.ImageID != c.image.ID {
		c.creates = true
		now := cmp.Or(c.wanted.ImageID, string(c.Image))
		c.changes.With("image", modules.OldAndNew(value.Str(c.old.ImageID), value.Str(now)))
	} else {
		differences = c.old.Differences(c.wanted)
		c.creates = differences.Len() > 0
	}
	if c.Force {
		c.creates = true
		c.changes.With("forced_update", value.Bool(true))
	}
	if c.creates {
		c.verbs = append(c.verbs, "replaced")
	} else {
		c.wanted = *c.old
	}
	if c.Networks != nil {
		c.wanted.Networks = c.Networks
	}
	moved := c.old.Networks.Differences(c.wanted.Networks)
	if moved != nil {
		differences.With("networks", value.Strings(moved))
	}
	if moved != nil && !c.creates {
		c.verbs = append(c.verbs, "reconnected")
	}
	if differences.Len() > 0 {
		c.changes.With("container", differences)
	}
	if c.Start {
		c.wanted.State = docker.Running
	}
	if c.old.Status() != c.wanted.Status() {
		c.changes.With("state", modules.OldAndNew(value.Str(c.old.Status()), value.Str(c.wanted.State)))
	}
	if c.Start && c.old.Status() != docker.Running {
		c.verbs = append(c.verbs, "started")
	}
}

func (c *course) report(tense string) states.Report {
	return states.Report{
		Comment: fmt.Sprintf("Container '%s' %s %s", c.Name, tense, cmp.Or(strings.Join(c.verbs, " and "), "kept")),
		Changes: c.changes,
		// A command that goes on running has not read the watched files anew.
		StillReact: !c.creates && c.old.State != docker.Stopped,
	}
}

func (c *course) apply(ctx context.Context, env *minion.Env, h host.Host) (states.Report, error) {
	change := c.adjust
	if c.creates {
		change = c.replace
	}
	docker.Containers().Keep(ctx, env, h, string(c.Name), &c.wanted)
	outcome := map[string]*docker.Container{string(c.Name): &c.wanted, string(c.aside()): nil}
	if err := docker.Containers().Become(ctx, h, outcome, change); err != nil {
		return states.Report{}, err
	}
	now, err := docker.Containers().Find(ctx, env.On(h), string(c.Name))
	if err == nil && c.Start && (now == nil || now.Status() != docker.Running) {
		err = fmt.Errorf("the container ended at once; see docker logs %s", c.Name)
	}
	return c.report("was"), err
}

// adjust is for a container that stays.
func (c *course) adjust(ctx context.Context, h host.Host) error {
	if c.leftover {
		if err := c.retire(ctx, h); err != nil {
			return err
		}
	}
	if err := c.old.Networks.Rewire(ctx, h, c.Name, c.wanted.Networks); err != nil {
		return err
	}
	switch c.old.Status() {
	case c.wanted.Status():
		return nil
	case docker.Paused:
		return docker.Do(ctx, h, "unpause", string(c.Name))
	}
	return docker.Do(ctx, h, "start", string(c.Name))
}

// replace keeps the old container until the new one has started, and puts it back if that fails.
func (c *course) replace(ctx context.Context, h host.Host) error {
	if c.old != nil && c.leftover {
		if err := c.retire(ctx, h); err != nil {
			return err
		}
	}
	if c.old != nil {
		if err := docker.Do(ctx, h, "rename", string(c.Name), string(c.aside())); err != nil {
			return err
		}
	}
	err := c.launch(ctx, h)
	switch {
	case err != nil && c.old != nil:
		return errors.Join(err, c.restore(context.WithoutCancel(ctx), h))
	case err != nil || c.old == nil && !c.leftover:
		return err
	}
	return c.aside().Discard(ctx, h)
}

// launch leaves no container if it fails.
func (c *course) launch(ctx context.Context, h host.Host) error {
	if _, err := c.Create(ctx, h, c.Name, *c.image, c.secrets); err != nil {
		return err
	}
	var err error
	if c.old != nil || c.leftover {
		err = c.aside().Stop(ctx, h, c.ShutdownTimeout)
	}
	if err == nil && c.wanted.State == docker.Running {
		err = docker.Do(ctx, h, "start", string(c.Name))
	}
	if err != nil {
		return errors.Join(err, c.Name.Discard(context.WithoutCancel(ctx), h))
	}
	return nil
}

func (c *course) restore(ctx context.Context, h host.Host) error {
	err := docker.Do(ctx, h, "rename", string(c.aside()), string(c.Name))
	if err == nil && c.old.Status() == docker.Running {
		err = docker.Do(ctx, h, "start", string(c.Name))
	}
	if err != nil {
		return fmt.Errorf("cannot put the old container back: %w", err)
	}
	return nil
}

func (c *course) retire(ctx context.Context, h host.Host) error {
	if err := c.aside().Stop(ctx, h, c.ShutdownTimeout); err != nil {
		return err
	}
	return c.aside().Discard(ctx, h)
}
