// Package heat works out, without a cloud, what an OpenStack Heat stack would give its servers: it
// checks the templates, resolves the servers, and turns the stack's parameters into a reclass model.
package heat

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// The codes of errors.
const (
	invalidTemplate  finding.Code = "invalid-template"
	missingFile      finding.Code = "missing-file"
	missingParameter finding.Code = "missing-parameter"
	missingProperty  finding.Code = "missing-property"
	unknownParameter finding.Code = "unknown-parameter"
	unknownProperty  finding.Code = "unknown-property"
	unknownResource  finding.Code = "unknown-resource"
	unknownType      finding.Code = "unknown-resource-type"
	unknownOutput    finding.Code = "unknown-output"
	unknownCondition finding.Code = "unknown-condition"
	wrongType        finding.Code = "wrong-type"
	unmetConstraint  finding.Code = "unmet-constraint"
	invalidFunction  finding.Code = "invalid-function"
	dependencyCycle  finding.Code = "dependency-cycle"
	limitExceeded    finding.Code = "limit-exceeded"
)

// The codes of warnings.
const (
	defaultFallback     finding.Code = "default-fallback"
	unusedParameter     finding.Code = "unused-parameter"
	unusedKey           finding.Code = "unused-replacement"
	unfilledPlaceholder finding.Code = "unfilled-placeholder"
	functionTooNew      finding.Code = "function-too-new"
	notEvaluated        finding.Code = "not-evaluated"
)

func severityOf(code finding.Code) finding.Severity {
	switch code {
	case defaultFallback, unusedParameter, unusedKey, unfilledPlaceholder, functionTooNew, notEvaluated:
		return finding.Warning
	}
	return finding.Error
}

// Options name a stack.
type Options struct {
	Fs       afero.Fs
	Template string
	// Environments are files, of which the later ones win. Parameters win over them all.
	Environments []string
	Parameters   map[string]string
	// Name is OS::stack_name. Without one, only the cloud knows it.
	Name        string
	ShowSecrets bool
}

// Stack is an evaluated template, with all that is nested in it.
type Stack struct {
	Options
	environment
	budget
	root      *scope
	templates map[string]*template
	files     map[string]*diag.Source
	// byText finds the file that a str_replace works on, however its text got there.
	byText map[string]*diag.Source
	sites  map[siteKey]*site
	// probed holds the call sites that have been checked although they create nothing.
	probed map[diag.Pos]bool
	// handedToHidden names the stack's parameters that only a nested template declares hidden.
	handedToHidden map[string]bool
	// secrets masks copies of hidden values, and goes by key names too. It is nil with ShowSecrets.
	secrets *secret.Set
	faults  map[faultKey]*fault
}

// Load evaluates a stack. Whatever is wrong with it is in its Report.
func Load(options Options) *Stack {
	stack := load(options, map[string]bool{})
	if len(stack.handedToHidden) > 0 && !options.ShowSecrets && !stack.exhausted {
		// What was made from them before this came to light holds their values.
		return load(options, stack.handedToHidden)
	}
	return stack
}

func load(options Options, handedToHidden map[string]bool) *Stack {
	s := &Stack{
		Options: options, handedToHidden: handedToHidden, templates: map[string]*template{}, files: map[string]*diag.Source{},
		byText: map[string]*diag.Source{}, sites: map[siteKey]*site{}, probed: map[diag.Pos]bool{}, faults: map[faultKey]*fault{},
	}
	if !options.ShowSecrets {
		s.secrets = &secret.Set{}
	}
	top := reporter{Stack: s}
	top.readEnvironments()
	template := top.template(options.Template, diag.Pos{})
	if template == nil || s.unreadable {
		return s
	}
	s.root = newScope(s, template, nil)
	s.root.bindEnvironment()
	s.root.evaluate()
	if !s.exhausted {
		top.checkUnusedParameters()
		top.checkPlaceholders()
	}
	return s
}

type faultKey struct {
	code    finding.Code
	pos     diag.Pos
	message string
}

type fault struct {
	*diag.Error
	// live is false while the fault has been met only in parts that the stack does not create.
	live   bool
	owners []*resource
}

// reporter records the faults of one resource, or of the whole stack.
type reporter struct {
	*Stack
	owner *resource
	// dormant marks what is checked but not created: an empty group, or the side that a condition rules out.
	dormant bool
}

func (r reporter) reportf(code finding.Code, pos diag.Pos, format string, operands ...any) {
	r.report(code, diag.Errorf(pos, format, operands...))
}

func (r reporter) report(code finding.Code, found *diag.Error) {
	// A condition often exists to keep unfit values from the part that it rules out.
	ofValues := code == wrongType || code == unmetConstraint || code == invalidFunction || code == notEvaluated
	if r.exhausted || r.dormant && ofValues {
		return
	}
	key := faultKey{code, found.Pos, found.Cause.Error()}
	known := r.faults[key]
	if known == nil {
		known = &fault{Error: found}
		r.faults[key] = known
	}
	known.live = known.live || !r.dormant
	if r.owner != nil && !r.dormant {
		known.owners = append(known.owners, r.owner)
	}
	if len(r.faults) > maxFindings && code != limitExceeded {
		r.exceed(found.Pos, "the stack has more than the limit of %d findings", maxFindings)
	}
}

// unknown reports a name that is not among the known ones.
func (r reporter) unknown(code finding.Code, pos diag.Pos, what, name string, known *value.Dict) {
	found := diag.Errorf(pos, "%s %s", what, name)
	if r.faults[faultKey{code, pos, found.Cause.Error()}] == nil && r.spend(pos, known.Len(), 0) {
		found = found.Suggest(name, known.Names())
	}
	r.report(code, found)
}

// Report returns all that was found.
func (s *Stack) Report() *finding.Report {
	return s.findings(func(finding.Code, *fault) bool { return true })
}

// Obstacles returns what makes the servers wrong or incomplete: the errors in the parts that the stack
// creates, the stale defaults, and what was not evaluated.
func (s *Stack) Obstacles() *finding.Report {
	return s.findings(func(code finding.Code, found *fault) bool {
		return found.live && (severityOf(code) == finding.Error || code == notEvaluated || code == defaultFallback)
	})
}

func (s *Stack) findings(wanted func(finding.Code, *fault) bool) *finding.Report {
	var set finding.Set
	for key, found := range s.faults {
		if !wanted(key.code, found) {
			continue
		}
		shown := s.masked(found.Error)
		if !found.live {
			shown = shown.Note("with these parameters, the stack does not create this part")
		}
		if found.live && severityOf(key.code) == finding.Error && shown.Pos.Known() {
			// No comment may silence what Heat would refuse, so the place goes without its text.
			shown.Pos.Source = &diag.Source{Name: shown.Pos.Source.Name}
		}
		described := finding.New(key.code, severityOf(key.code), shown)
		if found.Pos.Known() && s.holdsValues(found.Pos) {
			described.Excerpt = ""
		}
		set.Add("", described)
		for _, path := range s.affected(found) {
			set.Add(path, described)
		}
	}
	var checked []string
	for _, server := range s.servers() {
		checked = append(checked, server.path)
	}
	return set.Report("gosalt heat validate", checked)
}

// affected lists the servers within the fault's resources or, for one that holds none, beside it.
func (s *Stack) affected(found *fault) []string {
	if s.exhausted {
		return nil
	}
	owners, paths := map[*resource]bool{}, map[string]bool{}
	for _, owner := range found.owners {
		if len(owner.servers) == 0 && owner.scope.parent != nil {
			owner = owner.scope.parent
		}
		owners[owner] = true
	}
	for owner := range owners {
		for _, server := range owner.servers {
			paths[server.path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// holdsValues reports whether a line may spell out a hidden value, which a faulty file does not let us tell.
func (s *Stack) holdsValues(pos diag.Pos) bool {
	return !s.ShowSecrets && (slices.Contains(s.Environments, pos.Source.Name) || s.hiddenLines[pos] || s.unparsed[pos.Source])
}

func (s *Stack) masked(found *diag.Error) *diag.Error {
	shown := *found
	shown.Excerpt = found.SourceLine()
	return diag.Split(s.secrets.Error(&shown))[0]
}

func (s *Stack) servers() []*resource {
	if s.root == nil || s.exhausted {
		return nil
	}
	return s.root.servers()
}

// brief returns a value for a message.
func brief(v value.Value) string {
	if _, isOpaque := v.(*opaque); isOpaque {
		return fmt.Sprintf("%.80s", value.Text(v))
	}
	return fmt.Sprintf("%.200s", value.Repr(plain(v)))
}
