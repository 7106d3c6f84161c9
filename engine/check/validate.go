// Package check tries a project's formulas and model on simulated nodes: without root, a process or a
// socket, and on any afero.Fs.
//
// Validate compiles each node's states and applies them twice. What fails, or changes again, is a Finding
// with a Code, a file and a line. An error that may only follow from a guess about the node is a warning.
// LoadPillar gives a node's pillar to a Go test.
package check

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/engine/sim/profile"
	"gosalt/internal/py/clock"

	"github.com/spf13/afero"

	"gosalt/engine/node"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyjson"
)

type (
	// Report is the result of Validate: its fields are Checked, Verdicts, Findings, Silenced and Known. Failed tells
	// whether there is an error, and Write prints it as text, json, junit, sarif, github or gitlab.
	Report = finding.Report
	// Finding is one fault: its fields are Code, Severity, File, Line, Message, Excerpt, Notes, Nodes and Fingerprint.
	Finding = finding.Finding
	// Code names a kind of finding.
	Code = finding.Code
	// Progress is told each time that a node is done. Its calls never overlap.
	Progress = sim.Progress
)

// The severities of findings.
const (
	Error   = finding.Error
	Warning = finding.Warning
)

// Options say what to check. The zero Options are all nodes of the project in the current folder.
type Options struct {
	// Dir is the project or the formula's checkout.
	Dir string
	// Inventory replaces the project's classes/ and nodes/, and Formulas are further folders of formulas.
	Inventory string
	Formulas  []string
	// PillarFiles are merged into each node's pillar. In a checkout they replace the pillars that it carries.
	PillarFiles []string
	// Allow names the folders outside the project that its links and settings may lead to. Nothing else there is read.
	Allow []string
	// Python lets the formulas' own Python run, in a sandbox on this machine.
	Python bool
	Scope
}

// Scope is the part of a project to check.
type Scope struct {
	// Nodes is a glob of nodes or, in a checkout, of pillars; by default all.
	Nodes string
	// SLS is what to apply; by default each node's own states or, in a checkout, the formula.
	SLS []string
	// OS lists the systems or profiles to try; by default the project's one.
	OS []string
	// Subjects, if set, are checked in place of what Nodes, SLS and OS choose.
	Subjects []sim.Subject
	// Hasty applies each subject only once. It finds no UnreadKey or NotIdempotent, and an error may rest on a guess.
	Hasty bool
	// Progress may be nil.
	Progress Progress
}

func (s Scope) isWhole() bool { return s.Nodes == "" && len(s.SLS) == 0 && s.Subjects == nil }

func (o Options) open(fsys afero.Fs) (*project.Project, error) {
	return project.Open(project.Layout{
		Fs: fsys, Dir: o.Dir, Inventory: o.Inventory, Formulas: o.Formulas, PillarFiles: o.PillarFiles, AllowCheckout: true,
		Offline: true, Allow: o.Allow, Options: project.Options{AllowPython: o.Python},
	})
}

// Validate does what `gosalt validate` does. Faults of the project are findings; the error is for a check
// that could not be made, as when there is no project.
func Validate(ctx context.Context, fsys afero.Fs, options Options) (*Report, error) {
	project, err := options.open(fsys)
	if err != nil {
		return Unreadable(err)
	}
	return ValidateProject(ctx, project, options.Scope)
}

// LoadPillar stores a node's pillar in target, as json.Unmarshal would. Encrypted values are placeholders,
// and nothing else is masked.
func LoadPillar[T any](ctx context.Context, fsys afero.Fs, options Options, name string, target *T) error {
	project, err := options.open(fsys)
	if err != nil {
		return err
	}
	if name, err = project.One(fsys, name); err != nil {
		return err
	}
	run, err := sim.Start(ctx, project, sim.Subject{Node: name, Profile: profile.Profile{OS: append(slices.Clip(options.OS), "")[0]}})
	if run != nil {
		defer run.Close()
	}
	if err != nil {
		return err
	}
	text, err := pyjson.Append(nil, run.Env.Pillar, pyjson.Options{})
	if err != nil {
		return err
	}
	return json.Unmarshal(text, target)
}

const command = "gosalt validate"

// Unreadable makes a report of why a project could not be opened, if its own files are at fault.
func Unreadable(err error) (*Report, error) {
	if slices.ContainsFunc(diag.Split(err), func(fault *diag.Error) bool { return !fault.Pos.Known() }) {
		return nil, err
	}
	var found finding.Set
	found.Add("", unattached(BadProject, Error, err)...)
	return found.Report(command, nil), nil
}

// unattached makes findings of faults that belong to no node. Their secrets are known only by their keys.
func unattached(code Code, severity finding.Severity, err error) (findings []Finding) {
	for _, fault := range diag.Split(new(secret.Set).Error(err)) {
		findings = append(findings, finding.New(code, severity, fault))
	}
	return findings
}

// ValidateProject is Validate for a project that is open.
func ValidateProject(ctx context.Context, project *project.Project, scope Scope) (*Report, error) {
	known, err := readBaseline(project)
	if err != nil {
		return Unreadable(err)
	}
	report, err := scope.validate(ctx, project)
	if err != nil {
		return nil, err
	}
	return report.Without(known.accepts), nil
}

// validate takes no account of the baseline.
func (s Scope) validate(ctx context.Context, project *project.Project) (*Report, error) {
	ctx = clock.Stop(ctx, clock.Now(ctx))
	v, err := s.begin(ctx, project)
	if err != nil {
		return Unreadable(err)
	}
	if err := v.checkAll(ctx, v.subjects); err != nil {
		return nil, err
	}
	return v.finish(ctx)
}

func (s Scope) begin(ctx context.Context, project *project.Project) (*validation, error) {
	policy, err := readPolicy(project.Config.Validate)
	if err != nil {
		return nil, err
	}
	subjects, err := s.subjects(ctx, project)
	if err != nil {
		return nil, err
	}
	v := &validation{project: project, scope: s, subjects: subjects, found: &finding.Set{Root: project.Config.Dir, Policy: policy}}
	v.keys = v.newKeyTally()
	v.referred = sync.OnceValue(func() wordIndex { return referredWords(project) })
	v.verdicts = map[string]finding.Verdict{}
	v.names = map[string]bool{}
	for _, subject := range subjects {
		v.names[subject.String()] = true
	}
	return v, nil
}

func (v *validation) has(subject sim.Subject) bool { return v.names[subject.String()] }

// checkAll passes over the subjects that have a result.
func (v *validation) checkAll(ctx context.Context, subjects []sim.Subject) error {
	open := slices.DeleteFunc(slices.Clone(subjects), func(subject sim.Subject) bool { return v.verdicts[subject.String()] != "" })
	return sim.Each(ctx, open, v.scope.Progress, func(ctx context.Context, _ int, subject sim.Subject) error {
		result, err := v.check(ctx, subject)
		if err == nil {
			v.record(subject, result)
		}
		return err
	})
}

// result is what the check of one subject adds to the report.
type result struct {
	verdict  finding.Verdict
	findings []Finding
	// suspects are the keys of its pillar that may be unread.
	suspects map[writtenKey]Finding
	// unresolved says that its pillar has failed.
	unresolved bool
}

func (v *validation) record(subject sim.Subject, own result) {
	name := subject.String()
	v.found.Add(name, own.findings...)
	for key, found := range own.suspects {
		v.keys.suspect(key, name, found)
	}
	if own.unresolved {
		v.unresolved.Store(true)
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.verdicts[name] = own.verdict
}

// finish adds the findings that belong to no one subject.
func (v *validation) finish(ctx context.Context) (*Report, error) {
	v.found.Add("", lintSettings(v.project.Config)...)
	v.found.Add("", lintMaster(v.project)...)
	if len(v.scope.SLS) == 0 {
		v.found.Add("", parseAll(v.project, v.subjects)...)
		v.found.Add("", lintKitchen(v.project)...)
	}
	// The references that count are those of the classes in use.
	v.reportUnread()
	if err := v.lintModels(ctx, v.scope.isWhole()); err != nil {
		return nil, err
	}
	var checked []string
	for _, subject := range v.subjects {
		if v.verdicts[subject.String()] != "" {
			checked = append(checked, subject.String())
		}
	}
	report := v.found.Report(command, checked)
	report.Verdicts = v.verdicts
	report.Unaffected = len(v.subjects) - len(checked)
	return report, nil
}

// validation is what the checks of all subjects share.
type validation struct {
	project     *project.Project
	found       *finding.Set
	compileOnly bool
	scope       Scope
	subjects    []sim.Subject
	names       map[string]bool
	// verdicts has those of the subjects that have been checked.
	verdicts map[string]finding.Verdict
	mutex    sync.Mutex
	// isWorthLinting, if set, chooses among the files of the model.
	isWorthLinting func(file string) bool
	referred       func() wordIndex
	// parsed holds the fingerprints of the files and commands that are known to parse.
	parsed sync.Map
	tags   tagIndex
	// misnamed has the warnings of lintSystems, by template.
	misnamed sync.Map
	keys     *keyTally
	// unresolved is set once a node's pillar has failed.
	unresolved atomic.Bool
}

// check applies a subject twice, and then asks whether its errors hold under other guesses.
func (v *validation) check(ctx context.Context, subject sim.Subject) (result, error) {
	first, err := v.try(ctx, subject, nil)
	if err != nil {
		return result{}, err
	}
	defer first.Close()
	// A model alone is worth checking. Without one, a clean report would rest on nothing.
	if first.Idle() && len(v.project.Pillar.Models) == 0 && len(v.project.Roster) == 0 && len(first.faults) == 0 {
		return result{}, diag.Errorf(diag.Pos{}, "%w gives %s any states", node.ErrNoStates, subject).Note("name an SLS, or a node with --node")
	}
	if first.Job != nil {
		first.lint()
		first.lintFiles(ctx)
		first.lintSystems()
		first.faults = append(first.faults, first.mistakes...)
	}
	// An orchestration is meant to act at each run.
	if first.Job != nil && !subject.Orchestrates && !v.scope.Hasty {
		first.renderMeta(expr.WithReader(ctx, first.lookups.hear))
		first.judgeKeys()
		first.repeat(ctx)
	}
	if err := first.weighGuesses(ctx); err != nil {
		return result{}, err
	}
	verdict := first.verdict()
	first.flagUnchecked()
	first.flagSilenced(v.found.Silences)
	if v.project.Roster.Of(first.Env.Config.ID).Fault != nil {
		verdict = finding.Refused
	}
	findings := append(first.findings(), lintMinionPillar(v.project, first.Env.Pillar)...)
	return result{verdict: verdict, findings: findings, suspects: first.suspects, unresolved: first.Job == nil}, nil
}
