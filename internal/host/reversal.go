package host

import (
	"context"
	"fmt"
	"time"
)

// Keeper prepares gosalt undo. A host sees its own writes; of what a program changes, the family must tell it.
type Keeper interface {
	// Keep comes before the commands that change a thing. Without it, they count as beyond taking back.
	// describe is called only in a real run, and only the first time that the run touches the thing.
	Keep(ctx context.Context, thing Thing, describe func() (Reversal, error))
}

// Reversal says how to take back what a program is about to do. It is stored, so one that holds a secret counts as Lost.
// The zero Reversal is for a program that leaves nothing to take back.
type Reversal struct {
	// Paths are the files and small folders that the program writes. They are kept as the host's own writes are.
	Paths []Path
	// Look prints the thing. Undo does nothing if it prints what it does now, and leaves the thing alone
	// if it prints other than at the end of the run. It is needed with Back.
	Look Action
	// Pick is a regular expression. If set, only the text that it matches counts.
	Pick string
	// Back makes the thing as it is now. It runs in the reverse order of the run, and After once all else is restored.
	// Without Look, After holds commands that put the restored Paths in force.
	Back, After []Action
	// Lost says why the change cannot be taken back, such as "its data is gone".
	Lost string
	// Access marks a change that could lock an operator out. It is kept even if a word in it passes for a secret.
	Access bool
}

// Action is one of a command, a request, or the removal of a tree.
type Action struct {
	Command *Command `json:",omitempty"`
	Request *Request `json:",omitempty"`
	Remove  Path     `json:",omitempty"`
	// MayFail goes on after a status other than zero.
	MayFail bool `json:",omitempty"`
}

// Running returns an action for each command.
func Running(commands ...Command) []Action {
	actions := make([]Action, len(commands))
	for i := range commands {
		actions[i].Command = &commands[i]
	}
	return actions
}

// KeepPaths is Keep for a program that only writes files.
func KeepPaths(ctx context.Context, h Keeper, paths ...Path) {
	h.Keep(ctx, Thing{Kind: FileThing, Name: fmt.Sprint(paths)}, func() (Reversal, error) { return Reversal{Paths: paths}, nil })
}

// KeepLost is Keep for a change that cannot be taken back.
func KeepLost(ctx context.Context, h Keeper, thing Thing, why string) {
	h.Keep(ctx, thing, func() (Reversal, error) { return Reversal{Lost: why}, nil })
}

// Capture returns what change would run and send, so that a family's own code can write a Reversal. change must
// use no other writes, and no answer of those commands.
func Capture(h Host, change func(Host) error) ([]Action, error) {
	captured := &capturing{Host: h}
	err := change(captured)
	return captured.actions, err
}

type capturing struct {
	Host
	actions []Action
}

func (c *capturing) Run(_ context.Context, command Command) (Result, error) {
	c.actions = append(c.actions, Action{Command: &command})
	return Result{}, nil
}

func (c *capturing) Send(_ context.Context, request Request) (Response, error) {
	c.actions = append(c.actions, Action{Request: &request})
	return Response{Status: 200}, nil
}

func (*capturing) Keep(context.Context, Thing, func() (Reversal, error)) {}

func (*capturing) Wait(context.Context, time.Duration) error { return nil }
