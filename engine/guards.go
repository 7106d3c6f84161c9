package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/states"
)

// verdict is a guard's answer.
type verdict int

const (
	holds verdict = iota
	fails
	// unanswered comes from a simulated node, and lets the state run.
	unanswered
)

// checkGuards sets result.Guarded if onlyif, unless or creates keeps the state from running.
func (r *run) checkGuards(ctx context.Context, t *task, env *states.Env, result *Result) error {
	if !t.Guarded() {
		return nil
	}
	skip := func(comment string) error {
		result.Comment, result.Guarded = comment, true
		return nil
	}
	// creates comes first: it needs no process, and it sees what a preview has written.
	result.guards.Creates = t.Creates
	if result.guards.IsCreated(env.View()) {
		if len(t.Creates) == 1 {
			return skip(t.Creates[0] + " exists")
		}
		return skip("All files in creates exist")
	}
	if answer, err := r.allHold(ctx, t, env, "onlyif", t.Onlyif, result); err != nil {
		return err
	} else if answer == fails {
		return skip("onlyif condition is false")
	}
	answer, err := r.allHold(ctx, t, env, "unless", t.Unless, result)
	if err == nil && answer == holds && len(conditions(t.Unless)) > 0 {
		return skip("unless condition is true")
	}
	return err
}

func conditions(guard value.Value) []value.Value {
	if list, ok := guard.(*value.List); ok {
		return list.Items
	}
	if value.IsNone(guard) {
		return nil
	}
	return []value.Value{guard}
}

func (r *run) allHold(ctx context.Context, t *task, env *states.Env, guard string, written value.Value, result *Result) (verdict, error) {
	// A template that left a guard empty must not thereby decide whether the state runs.
	if list, isList := written.(*value.List); isList && list.Len() == 0 || slices.Contains(conditions(written), value.Value(value.Str(""))) {
		return fails, diag.Errorf(t.Place(guard), "%s is empty; give it a command, or leave it out", guard)
	}
	overall := holds
	for _, condition := range conditions(written) {
		var answer verdict
		var err error
		switch condition := condition.(type) {
		case value.Str:
			answer, err = r.askShell(ctx, t, guard, string(condition), result)
		case *value.Dict:
			if namesNoFunction(condition) {
				result.Warnings = append(result.Warnings, guard+" has a mapping without fun, which never holds the state back; quote a command that has \": \"")
				answer = verdictOf(guard == "onlyif")
				break
			}
			result.guards.CallsFunction = true
			answer, err = askFunction(ctx, env, condition)
		case value.Bool:
			answer = verdictOf(bool(condition))
		default:
			err = args.Mismatch("a command, a mapping with fun, true or false", condition)
		}
		if err != nil {
			return fails, diag.At(t.Place(guard), fmt.Errorf("%s: %w", guard, err))
		}
		if answer == fails {
			return fails, nil
		}
		overall = max(overall, answer)
	}
	return overall, nil
}

// namesNoFunction holds for the mapping that YAML makes of a command with a colon. Salt runs such a state, and
// real trees rely on that. A misspelt fun is still a fault.
func namesNoFunction(condition *value.Dict) bool {
	for key := range condition.Names() {
		if strings.HasPrefix(key, "fun") || key == "args" || diag.IsSlip(key, "fun") {
			return false
		}
	}
	return true
}

func verdictOf(truth bool) verdict {
	if truth {
		return holds
	}
	return fails
}

func (r *run) askShell(ctx context.Context, t *task, guard, line string, result *Result) (verdict, error) {
	options := t.Arguments.Copy()
	for _, name := range t.CmdOptsExclude {
		options.Delete(value.Str(name))
	}
	if _, runsCommand := t.definition.New().(states.Commander); !runsCommand {
		// There they name an owner.
		options.Delete(value.Str("user"))
		options.Delete(value.Str("group"))
	}
	var shell cmd.Shell
	if err := args.Pick(&shell, options); err != nil {
		return fails, err
	}
	answer, err := shell.Probe(ctx, result.guards.Noting(r.host), line)
	if !r.mode().IsReal() && r.lastChange != nil {
		result.Caveat = guard + " was judged before " + r.lastChange.ID + " ran"
	}
	switch {
	case answer.Guessed:
		result.Caveat = guard + " was not run"
		result.Unanswered = true
		return unanswered, nil
	case errors.Is(err, fs.ErrNotExist) && result.Caveat != "":
		return unanswered, nil
	case errors.Is(err, fs.ErrNotExist):
		// As in Salt, a guard whose folder or user is missing keeps the state from running.
		result.Warnings = append(result.Warnings, guard+" could not run: "+err.Error())
		return verdictOf(guard == "unless"), nil
	}
	return verdictOf(answer.Status == 0), err
}

func askFunction(ctx context.Context, env *states.Env, condition *value.Dict) (verdict, error) {
	resolved, err := fillSlots(ctx, env.Env, condition)
	if err != nil {
		return fails, err
	}
	var call struct {
		Fun       string        `salt:"fun,required"`
		Args      []value.Value `salt:"args"`
		GetReturn string        `salt:"get_return"`
		Keywords  *value.Dict   `salt:"kwargs,extra"`
	}
	if err := args.Bind(&call, value.Args{Keywords: resolved}); err != nil {
		return fails, err
	}
	retcode := minion.Remember[minion.Retcode](env.Env)
	*retcode = 0
	answer, err := env.Query(ctx, call.Fun, value.Args{Positional: call.Args, Keywords: call.Keywords})
	if call.GetReturn != "" {
		answer = value.Lookup(answer, call.GetReturn, ":")
	}
	return verdictOf(*retcode == 0 && value.Truth(answer)), err
}

// runCheckCmd lets the commands decide the result, either way.
func (r *run) runCheckCmd(ctx context.Context, t *task, result *Result) {
	for _, line := range t.CheckCmd {
		var answer host.Result
		command, err := cmd.Shell{}.Command(r.host, line)
		if err == nil {
			answer, err = r.host.Run(ctx, command)
		}
		refused := err == nil && answer.Status != 0
		if refused {
			err = errors.New("check_cmd determined the state failed")
		}
		if err != nil {
			result.Comment = result.Summary()
			result.Terse = refused && result.Status != Failed
			if result.Terse {
				result.Comment = err.Error()
			}
			result.fail(diag.At(t.Place("check_cmd"), err))
			return
		}
	}
	result.Status, result.Err, result.Comment = Succeeded, nil, "check_cmd determined the state succeeded"
}
