package host

import (
	"context"
	"fmt"
	"time"
)

// Keeper prepares gosalt undo. A host sees its own writes; of what a program changes, the family must tell it.
type Keeper interface {
	// Keep comes before the commands that change a thing. Without it, they count as beyond taking back.
	// A preview calls describe only for a FileThing. A real run calls it, unless it returns a Step,
	// only the first time that the run touches the thing.
	Keep(ctx context.Context, thing Thing, describe func() (Reversal, error))
}

// Reversal says how to take back what a program is about to do. It is stored, so one that needs a secret login counts as Lost.
// The zero Reversal is for a program that leaves nothing to take back.
type Reversal struct {
	// Paths are the files and small folders that the program writes. They are kept as the host's own writes are.
	Paths []Path
	// Whole is a folder of which Paths are parts that only work together. Undo restores all of them or none.
	Whole Path
	// Look prints the thing. Undo does nothing if it prints what it does now, and leaves the thing alone
	// if it prints other than at the end of the run. It is needed with Back.
	Look Action
	// Pick is a regular expression. If set, only the text that it matches counts.
	Pick string
	// Back makes the thing as it is now. It runs in the reverse order of the run, and After once all else is restored.
	// Without Look, After holds commands that put the restored Paths in force.
	Back, After []Action
	// Step marks a Back that takes back only the coming change, so that each further one needs its own.
	// Its Look must succeed, unless that has MayFail.
	Step bool
	// New marks a thing that is not there yet, so that Back removes it.
	New bool
	// Holds prints the data that Back would destroy. If it prints any, the thing stays. It needs Step.
	Holds Action
	// Lost says why the change cannot be taken back, such as "its data is gone".
	Lost string
	// Access marks a change that could lock an operator out. It is kept even if a word in it passes for a secret.
	Access bool
}

// Action is one of a command, a request, or the listing of a folder.
type Action struct {
	Command *Command `json:",omitempty"`
	Request *Request `json:",omitempty"`
	List    Path     `json:",omitempty"`
	// MayFail goes on after a status other than zero.
	MayFail bool `json:",omitempty"`
	// Prefix is how every answer begins, for a Look whose program exits with 0 even without its server.
	Prefix string `json:",omitempty"`
}

// Asking returns a command as a Look or a Holds.
func Asking(command Command) Action { return Action{Command: &command} }

// Running returns an action for each command.
func Running(commands ...Command) []Action {
	actions := make([]Action, len(commands))
	for i := range commands {
		actions[i].Command = &commands[i]
	}
	return actions
}

// Stepping returns the Reversal of one change, which back takes back. look prints the thing.
func Stepping(look Command, back ...Command) Reversal {
	return Reversal{Look: Asking(look), Back: Running(back...), Step: true}
}

// KeepPaths is Keep for a program that only writes files.
func KeepPaths(ctx context.Context, h Keeper, paths ...Path) {
	h.Keep(ctx, Thing{Kind: FileThing, Name: fmt.Sprint(paths)}, func() (Reversal, error) { return Reversal{Paths: paths}, nil })
}

// KeepWhole is KeepPaths for parts of a folder, such as a repository, that only work together. "." is all of it.
func KeepWhole(ctx context.Context, h Host, dir Path, parts ...string) {
	h.Keep(ctx, Thing{Kind: FileThing, Name: string(dir)}, func() (Reversal, error) {
		whole, err := h.Resolve(dir)
		if err != nil {
			return Reversal{}, err
		}
		reversal := Reversal{Whole: whole}
		for _, part := range parts {
			reversal.Paths = append(reversal.Paths, whole.Join(part))
		}
		return reversal, nil
	})
}

// KeepNothing is Keep for a program that leaves nothing to take back.
func KeepNothing(ctx context.Context, h Keeper) { KeepPaths(ctx, h) }

// The usual reasons for Lost.
const (
	DataIsGone  = "its data is gone"
	MayHoldData = "it stays, since it may hold data by now"
	NotKept     = "how it was is not kept"
)

// KeepLost is Keep for a change that cannot be taken back.
func KeepLost(ctx context.Context, h Keeper, thing Thing, why string) {
	h.Keep(ctx, thing, func() (Reversal, error) { return Reversal{Lost: why}, nil })
}

// Capture returns what change would run, send and query, so that a family's own code can write a Reversal. change must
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
	return Response{Status: 200, Body: []byte("{}")}, nil
}

func (c *capturing) Query(ctx context.Context, request Request) (Response, error) {
	return c.Send(ctx, request)
}

func (*capturing) Keep(context.Context, Thing, func() (Reversal, error)) {}

func (*capturing) Wait(context.Context, time.Duration) error { return nil }
