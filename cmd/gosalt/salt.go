package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/internal/command/fleet"
	"gosalt/internal/diag"
	"gosalt/internal/minion/master"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/roster"
	"gosalt/internal/value"
)

// callNodes is salt and salt-ssh. words are the function and its arguments.
func (m *masterCall) callNodes(ctx context.Context, site *project.Project, target string, words []string) error {
	request := m.request(words)
	if err := m.chooseOutputter(site.Config.Opts, request.Function, m.stdout); err != nil {
		return err
	}
	nodes := fleet.New(site, m.fleet.options)
	names, err := m.choose(ctx, site, nodes, target)
	if err != nil {
		return err
	}
	if m.previewsTarget {
		return m.show(m.outputter.FormatBare(value.Strings(names)))
	}
	pace := m.fleet.pace()
	if !m.failhard {
		pace.MaxFailures = new(len(names))
	}
	returns := &saltReturns{masterCall: m, answers: map[string]value.Value{}}
	watcher := &fleetWatcher{stderr: m.stderr, take: returns.take}
	err = m.fleet.rollOutOn(ctx, nodes, names, fleet.Rollout{Request: request, Pace: pace}, watcher)
	tellCommits(site, request.Function, m.stderr)
	if err != nil {
		return err
	}
	return returns.conclude(names)
}

func (m *masterCall) request(words []string) fleet.Request {
	switch {
	case len(words) == 0:
		return fleet.Request{}
	case m.isRaw:
		return fleet.Request{Function: "cmd.run_all", Arguments: value.Positional(value.Str(strings.Join(words, " ")))}
	}
	return fleet.Request{Function: words[0], Arguments: pyyaml.SplitArguments(words[1:])}
}

func (m *masterCall) choose(ctx context.Context, site *project.Project, nodes *fleet.Fleet, target string) ([]string, error) {
	wanted := master.Target{Words: []string{target}, Kind: append(m.kinds, "glob")[0], Among: master.Minions}
	if m.program == programSSH {
		wanted.Among = master.Roster
	}
	if wanted.Kind == "list" {
		wanted.Words = strings.FieldsFunc(target, func(char rune) bool { return char == ',' || char == ' ' })
	}
	names, err := nodes.Choose(ctx, wanted)
	if err != nil {
		return nil, err
	}
	printFaults(m.stderr, "warning: ", nodes.Recalled())
	for _, name := range wanted.Words {
		if wanted.Kind == "list" && !slices.Contains(names, name) {
			return nil, diag.Errorf(diag.Pos{}, "%w %q", project.ErrNoMatch, name).Suggest(name, slices.Values(site.NamesIn(wanted.Among)))
		}
	}
	if len(names) == 0 {
		fmt.Fprintln(m.stderr, "No minions matched the target. No command was sent.")
		return nil, masterNoMatch
	}
	for m.subset > 0 && len(names) > m.subset {
		dropped := rand.N(len(names))
		names = slices.Delete(names, dropped, dropped+1)
	}
	return names, nil
}

func (m *masterCall) listHosts(site *project.Project) error {
	hosts := value.NewDict()
	for _, name := range site.Roster.Names(func(listed *roster.Node) bool { return listed.InRoster }) {
		hosts.With(name, value.Str(cmp.Or(value.Text(site.Roster[name].SSH.Field("host")), name)))
	}
	if err := m.chooseOutputter(site.Config.Opts, "", m.stdout); err != nil {
		return err
	}
	return m.show(m.outputter.FormatBare(value.NewDict().With(site.RosterFile(), hosts)))
}

// saltReturns prints the nodes' answers as Salt does.
type saltReturns struct {
	*masterCall
	// answers are kept only for --static.
	answers        map[string]value.Value
	silent, failed int
	// worst is the highest status of a node.
	worst int
}

func (r *saltReturns) take(result *fleet.Result) error {
	switch result.Status() {
	case fleet.OK:
	case fleet.Failed:
		r.failed++
		r.worst = max(r.worst, result.Retcode, 1)
	default:
		r.silent++
		r.worst = max(r.worst, 1)
	}
	answer := r.answerOf(result)
	if diagnostics := result.Diagnostics(); len(diagnostics) > 0 {
		fmt.Fprint(r.stderr, fleet.Section(fleet.Label(result.Node), diagnostics...))
	}
	if r.isStatic {
		r.answers[result.Node] = answer
		return nil
	}
	return r.showAnswer(result.Node, answer)
}

// answerOf puts a fault in the place of the answer, and then takes it out of the result.
func (r *saltReturns) answerOf(result *fleet.Result) value.Value {
	if r.program == programSalt && result.Status() == fleet.Unreachable {
		return value.Str("Minion did not return. [Not connected]")
	}
	if outcome, isMapping := result.Answer.(*value.Dict); isMapping && r.isRaw {
		outcome.Delete(value.Str("pid"))
	}
	if result.Answer != nil || result.Err == nil {
		return value.OrNone(result.Answer)
	}
	answer := value.Str(result.Err.Error())
	if r.outputter.Name != "quiet" {
		shown := *result.Outcome
		shown.Err = nil
		result.Outcome = &shown
	}
	return answer
}

func (r *saltReturns) showAnswer(name string, answer value.Value) error {
	outputter := r.outputter
	outputter.Node = name
	if !outputter.IsDocument() {
		outputter.Node = fleet.Label(name)
	}
	if _, isText := answer.(value.Str); isText && outputter.Name == "highstate" {
		outputter.Name = "nested"
	}
	return r.show(outputter.Format(answer))
}

func (r *saltReturns) showAll(names []string) error {
	all := value.NewDict()
	for _, name := range names {
		all.With(name, r.answers[name])
	}
	if r.outputter.IsDocument() {
		return r.show(r.outputter.FormatBare(all))
	}
	for _, name := range names {
		if err := r.showAnswer(name, r.answers[name]); err != nil {
			return err
		}
	}
	return nil
}

func (r *saltReturns) conclude(names []string) error {
	if r.isStatic {
		if err := r.showAll(names); err != nil {
			return err
		}
	}
	if r.summarises && !r.flags.Changed("out") {
		const rule = "-------------------------------------------\n"
		fmt.Fprintf(r.stdout, "\n\n"+rule+"Summary\n"+rule+"# of minions targeted: %d\n# of minions returned: %d\n"+
			"# of minions that did not return: %d\n# of minions with errors: %d\n"+rule, len(names), len(names)-r.silent, r.silent, r.failed)
	}
	switch {
	case r.failed+r.silent == 0:
		return nil
	case r.program == programSSH:
		return sshFailed
	case r.fleet.batch.IsSet():
		return exitStatus(min(r.worst, 255))
	}
	fmt.Fprintln(r.stderr, "ERROR: Minions returned with non-zero exit code")
	return exitFailed
}
