package undo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// Recording is the host of one state. A nil Recording records nothing.
type Recording struct {
	host.Host
	recorder *Recorder
	state    State
	// triggers are the states whose changes this one reacts to.
	triggers []int
	// guards are set for a reaction.
	guards *Guards
	// covered is set once the family has said what its programs do.
	covered bool
	// lost holds what has been noted as beyond taking back, and warnings those that a preview tells too.
	lost, warnings []string
	// listed are the paths that the state's programs write, by where their folders' links lead.
	listed map[host.Path]host.Path
	// users are those that it has changed.
	users []string
	// ranProgram is set once it has run one.
	ranProgram bool
}

// For returns the host for a state. The journal's own writes have the zero State.
func (r *Recorder) For(h host.Host, state State) *Recording {
	return &Recording{Host: h, recorder: r, state: state}
}

// Reacts says that the state's commands are a reaction to other states, which undo makes again.
// The guards are filled in before the first command.
func (r *Recording) Reacts(triggers []int, guards *Guards) {
	r.guards = guards
	r.triggers = triggers
}

// End returns the warnings about the state. quiet says that it has changed nothing, whatever it ran.
func (r *Recording) End(quiet bool) []string {
	if r == nil {
		return nil
	}
	r.discover()
	r.noteEnd()
	if quiet && len(r.lost) > 0 {
		r.write(line{Quiet: true})
	}
	return r.warnings
}

func (r *Recording) write(next line) {
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	r.recorder.write(r.state, next, nil)
}

func (r *Recording) knows(one subject) bool {
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	return r.recorder.run.byKey[one.key()] != nil
}

// keep notes a subject, unless the run has touched it before.
func (r *Recording) keep(next line) {
	if !r.knows(next.subject()) {
		r.write(next)
	}
}

func (r *Recording) lose(format string, operands ...any) {
	what := r.recorder.options.Mask(fmt.Sprintf(format, operands...))
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	if !slices.Contains(r.lost, what) {
		r.lost = append(r.lost, what)
		r.recorder.write(r.state, line{Lost: what}, nil)
	}
}

// risk comes before a change that could lock an operator out.
func (r *Recording) risk() {
	r.recorder.mutex.Lock()
	first := !r.recorder.risky
	r.recorder.risky = true
	r.recorder.mutex.Unlock()
	if first && r.recorder.isReal() && r.recorder.options.OnRisk != nil {
		r.recorder.options.OnRisk()
	}
}

// beforeProgram puts all that is kept on the disk.
func (r *Recording) beforeProgram() {
	r.recorder.mutex.Lock()
	r.ranProgram = true
	r.recorder.effects++
	hasKept := len(r.recorder.run.entries) > 0
	r.recorder.mutex.Unlock()
	if hasKept {
		r.recorder.sync()
	}
}

func (r *Recording) Flush() error {
	r.recorder.sync()
	return r.Host.Flush()
}

func (r *Recording) Run(ctx context.Context, command host.Command) (host.Result, error) {
	if r.recorder.isReal() {
		r.noteCommand(command)
		r.beforeProgram()
	}
	return r.Host.Run(ctx, command)
}

func (r *Recording) noteCommand(command host.Command) {
	if slices.ContainsFunc(command.Argv, namesAccessTool) {
		r.risk()
	}
	switch {
	case r.covered && !command.Authored:
	case r.guards != nil:
		r.keepReaction(reaction{Command: &command})
	case command.Authored:
		r.lose("a command")
	default:
		r.lose("what %s has done", host.Path(command.Argv[0]).Base())
	}
}

func (r *Recording) Opaquely(effect func() error) error {
	if r.recorder.isReal() && !r.covered {
		r.lose("what its Python has done")
		r.beforeProgram()
	}
	return r.Host.Opaquely(effect)
}

func (r *Recording) Send(ctx context.Context, request host.Request) (host.Response, error) {
	if r.recorder.isReal() && !r.covered && !request.ReadOnly && request.Method != "" && request.Method != "GET" {
		r.lose("a request to a server")
	}
	return r.Host.Send(ctx, request)
}

func (r *Recording) TellSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	if r.recorder.isReal() && !r.covered {
		r.lose("a request to %s", socket)
	}
	return r.Host.TellSocket(ctx, socket, request)
}

// holdsSecret passes over what is sent. That is an old value, which is kept as a file's old content is.
func (r *Recording) holdsSecret(actions ...host.Action) bool {
	var texts []string
	for _, action := range actions {
		if command := action.Command; command != nil {
			if slices.ContainsFunc(command.Env, setsPassword) {
				return true
			}
			texts = slices.Concat(texts, command.Argv, command.Env)
		}
		if request := action.Request; request != nil {
			if request.Password != "" || request.Header["Authorization"] != "" {
				return true
			}
			texts = append(texts, request.URL)
		}
	}
	return r.isSecret(strings.Join(texts, "\n"))
}

func (r *Recording) isSecret(text string) bool { return r.recorder.options.Mask(text) != text }

// setsPassword knows the variables of the servers' clients, whose values need not have passed for secrets.
func setsPassword(pair string) bool {
	return hasAnyPrefix(pair, "PGPASSWORD=", "MYSQL_PWD=", "REDISCLI_AUTH=")
}
