package module

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/render"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/states"
)

type Run struct {
	Name      string           `salt:"name,required" doc:"The function, in the older syntax."`
	Arguments *value.Dict      `salt:"arguments,extra" doc:"Keys such as test.echo, each with a list of arguments. Or, in the older syntax, the arguments of name, with m_name, m_fun, m_names, m_state and m_saltenv for those that a state has itself."`
	_         args.Unsupported `salt:"returner"`
}

func (r *Run) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	keys := slices.Collect(r.Arguments.Names())
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(key, ".") }) {
		return r.planNamed(env)
	}
	names := make([]string, len(keys))
	for i, entry := range r.Arguments.Entries() {
		// A suffix such as ":2" lets one state call a function twice.
		names[i], _, _ = strings.Cut(keys[i], ":")
		if err := available(env, names[i]); err != nil {
			return states.Plan{}, diag.At(entry.Pos, err)
		}
	}
	pending := value.NewDict()
	for _, key := range keys {
		pending.With(key, value.Str("to be executed"))
	}
	return states.Plan{
		Preview: states.Report{Comment: "Function " + strings.Join(names, ", ") + " to be executed.", Changes: pending},
		Apply:   func(ctx context.Context, h host.Host) (states.Report, error) { return r.callEach(ctx, env, h, names) },
	}, nil
}

func (r *Run) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.Plan(ctx, env)
}

func available(env *states.Env, name string) error {
	if env.Functions.Has(name) {
		return nil
	}
	if explainer, ok := env.Functions.(render.Explainer); ok {
		if err := explainer.Missing(name); err != nil {
			return err
		}
	}
	return catalog.SaltFunctions().Explain(name, "the function %s is not available", env.Functions.Names())
}

// callEach goes on after a function has reported a failure, as Salt does, and stops at an error.
func (r *Run) callEach(ctx context.Context, env *states.Env, h host.Host, names []string) (states.Report, error) {
	changes := value.NewDict()
	var comments []string
	var failures, deferred error
	for i, entry := range r.Arguments.Entries() {
		key := value.Text(entry.Key)
		result, err := env.Call(ctx, h, names[i], modules.ArgumentsOf(entry.Value))
		if errors.Is(err, host.ErrDeferred) {
			deferred = err
			continue
		}
		if err != nil {
			failures = errors.Join(failures, err)
			break
		}
		if failed(result) {
			failures = errors.Join(failures, fmt.Errorf("'%s' failed: %s", key, summary(result, "it gave no comment")))
			continue
		}
		changes.With(key, result)
		comments = append(comments, key+": "+summary(result, "Success"))
	}
	if deferred != nil {
		failures = deferred // what followed was judged without its effect
	}
	return states.Report{Comment: strings.Join(comments, ", "), Changes: changes}, failures
}

func failed(result value.Value) bool { return result == value.Bool(false) || holdsFailure(result, 0) }

// holdsFailure looks for result: False and for a retcode other than 0, also in nested mappings such as those of
// state.apply.
func holdsFailure(result value.Value, depth int) bool {
	mapping, _ := result.(*value.Dict)
	if mapping.Field("result") == value.Bool(false) || value.Truth(mapping.Field("retcode")) {
		return true
	}
	return depth < value.MaxDepth && slices.ContainsFunc(mapping.Entries(), func(entry value.Entry) bool {
		return holdsFailure(entry.Value, depth+1)
	})
}

func summary(result value.Value, fallback string) string {
	mapping, isMapping := result.(*value.Dict)
	if !isMapping {
		return value.Text(result)
	}
	if comment := mapping.Field("comment"); comment != nil {
		return value.Text(comment)
	}
	return fallback
}

func (*Run) Reaction() states.Reaction { return states.Runs }
