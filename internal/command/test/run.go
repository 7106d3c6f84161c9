package test

import (
	"context"
	"errors"
	"path"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/pillar"

	"gosalt/engine"
	"gosalt/engine/check"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/value"
)

// Options vary a run of tests.
type Options struct {
	// Update writes the snapshots instead of comparing them.
	Update bool
	// Coverage also finds the SLS files and template branches that no test reached.
	Coverage bool
	Progress sim.Progress
}

// Result is what the tests found. Covered and Coverable count files and branches.
type Result struct {
	*finding.Report
	Covered, Coverable int
}

// Run runs the cases on all cores.
func Run(ctx context.Context, project *project.Project, cases []*Case, options Options) (Result, error) {
	var found finding.Set
	var reached coverage
	if options.Coverage {
		ctx = reached.templates.Watch(ctx)
	}
	names := make([]string, len(cases))
	err := sim.Each(ctx, cases, options.Progress, func(ctx context.Context, index int, test *Case) error {
		names[index] = test.String()
		run, faults := test.run(ctx, project, options.Update)
		for _, fault := range diag.Split(diag.Distinct(faults)) {
			found.Add(names[index], finding.New(check.TestFailed, finding.Error, fault))
		}
		if options.Coverage && run != nil && run.Job != nil {
			reached.add(project, run.Job)
		}
		return ctx.Err()
	})
	var result Result
	if err == nil && options.Coverage {
		result.Covered, result.Coverable, err = reached.report(project, &found)
	}
	result.Report = found.Report("gosalt test", names)
	return result, err
}

// run returns each way in which the test fails, masked.
func (c *Case) run(ctx context.Context, project *project.Project, update bool) (*sim.Node, error) {
	own := project.WithPillar(func(sources *pillar.Sources) { value.Update(sources.Set, value.DeepCopy(c.Set), false) })
	subject := sim.Subject{Node: c.Node, Pillar: c.Pillar, SLS: c.SLS, Profile: c.Profile}
	if len(c.SLS) == 0 {
		subject.SLS = project.Formula()
	}
	for _, file := range c.PillarFiles {
		subject.PillarFiles = append(subject.PillarFiles, path.Join(path.Dir(c.file()), file))
	}
	if c.Node != "" {
		var err error
		if subject.Node, err = own.One(own.Fs, c.Node); err != nil {
			return nil, diag.At(c.pos, err)
		}
	}
	run, err := sim.Start(ctx, own, subject)
	if run == nil {
		return nil, diag.At(c.pos, err)
	}
	defer run.Close()
	if err == nil && (c.Expect.needsStates() || len(c.SLS) > 0) {
		err = apply(ctx, run)
	}
	if err == nil {
		if again := c.withFolders(run); again != nil {
			return again.run(ctx, project, update)
		}
	}
	switch {
	case err == nil && run.Idle():
		// Whatever the test expects to be absent would be.
		err = diag.Errorf(c.pos, "the test applies no states").Note("give it an sls, or a node that has some")
	case c.Expect.Error != "":
		err = c.expectError(err)
	case err == nil:
		err = (&judge{Case: c, run: run, update: update, project: own}).all(ctx)
	}
	err = noteGuess(run, err)
	return run, run.Node.Secrets().Error(diag.At(c.pos, err))
}

// apply returns whatever would make `gosalt apply` fail.
func apply(ctx context.Context, run *sim.Node) error {
	if err := run.Compile(ctx); err != nil {
		return err
	}
	if err := run.Job.Faults(); err != nil {
		return err
	}
	var faults diag.List
	outcome := run.Apply(ctx, nil)
	faults.Add(outcome.Err)
	for _, result := range outcome.Results {
		if result.Status == engine.Failed && !result.Blocked {
			faults.Add(diag.Each(result.Err, func(fault *diag.Error) { *fault = *fault.Note(result.Comment) }))
		}
	}
	return faults.Err()
}

// noteGuess points a failure to the first answer that the node had to make up, which is often its cause.
func noteGuess(run *sim.Node, err error) error {
	guesses := run.Guesses()
	if len(guesses) == 0 {
		return err
	}
	first, _, _ := strings.Cut(guesses[0].String(), "\n")
	return diag.Each(err, func(fault *diag.Error) { *fault = *fault.Note("the test may rest on " + first) })
}

func (c *Case) expectError(err error) error {
	if err == nil {
		return errors.New("expected an error with \"" + c.Expect.Error + "\", but there was none")
	}
	mismatch := diag.Errorf(c.pos, "expected an error with %q, but got:", c.Expect.Error)
	for _, fault := range diag.Split(err) {
		// The source line is left out, since it holds the words of any raise() on it.
		if strings.Contains(fault.Summary()+"\n"+strings.Join(fault.Notes, "\n"), c.Expect.Error) {
			return nil
		}
		mismatch = mismatch.Note(fault.Summary())
	}
	return mismatch
}
