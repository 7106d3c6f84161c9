// Package agent is gosalt on a node, doing the tasks of the controller at the other end of its standard streams.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"gosalt/engine"
	"gosalt/internal/command/fleet/tree"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/mine"
	"gosalt/internal/value"
)

// firstSilence is the silence limit until the controller has named its own.
const firstSilence = time.Minute

var errGone = errors.New("the controller has gone")

type agent struct {
	link  *wire.Link[wire.FromNode, wire.ToNode]
	start *wire.Start
	run   *follower
	mine  remoteMine
	guard guard
	// sources is set once the project is open.
	sources *tree.Fs

	tasks   chan *wire.Task
	replies chan *wire.Reply
	// asking lets one question wait for its reply at a time.
	asking sync.Mutex
}

// Serve works until its input ends.
func Serve(ctx context.Context) error {
	// A lost connection must not end a state half-way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The login's umask, which sudo passes on, must not decide who can read root's files.
	if os.Geteuid() == 0 {
		syscall.Umask(0o022)
	}
	in, inErr := withDeadlines(os.Stdin)
	out, outErr := withDeadlines(os.Stdout)
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	a := &agent{link: wire.NewLink[wire.FromNode, wire.ToNode](in, out, firstSilence), tasks: make(chan *wire.Task, 1), replies: make(chan *wire.Reply, 1)}
	defer a.link.Close()
	if err := a.link.SendText("\n" + wire.Greeting + "\n"); err != nil {
		return err
	}
	first, _, err := a.link.Receive(wire.MaxToNode)
	a.start = first.Start
	if a.start == nil {
		return errors.Join(errors.New("this command is for gosalt apply --on"), err)
	}
	a.link.SetSilenceLimit(a.start.SilenceLimit)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ctx, halt := engine.WithHalt(ctx)
	a.run = &follower{link: a.link, halt: halt, cancel: cancel, room: maxAllChanges, failed: map[int]bool{}}
	a.mine.agent = a
	a.guard.agent = a
	go a.link.KeepAlive()
	go a.listen()
	open := sync.OnceValues(a.openProject)
	for task := range a.tasks {
		if err := a.link.Send(wire.FromNode{Done: a.do(ctx, open, task)}); err != nil {
			return err
		}
	}
	return nil
}

// withDeadlines returns a stream anew, in the mode that Go needs for deadlines.
func withDeadlines(stream *os.File) (*os.File, error) {
	descriptor := stream.Fd()
	err := syscall.SetNonblock(int(descriptor), true)
	return os.NewFile(descriptor, stream.Name()), err
}

func (a *agent) listen() {
	defer close(a.tasks)
	defer close(a.replies)
	for {
		switch message, _, err := a.link.Receive(wire.MaxToNode); {
		case err != nil:
			a.run.stop(a.guard.onLoss())
			return
		case message.Task != nil:
			a.tasks <- message.Task
		case message.Reply != nil:
			a.replies <- message.Reply
		case message.Stop != "":
			a.run.stop(message.Stop)
		}
	}
}

func (a *agent) ask(question wire.FromNode) (*wire.Reply, error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	if err := a.link.Send(question); err != nil {
		return nil, errGone
	}
	switch reply := <-a.replies; {
	case reply == nil:
		return nil, errGone
	case reply.Error != "":
		return nil, errors.New(reply.Error)
	default:
		return reply, nil
	}
}

func (a *agent) fetch(wanted []wire.Piece) ([][]byte, error) {
	reply, err := a.ask(wire.FromNode{Want: wanted})
	if err != nil {
		return nil, err
	}
	return reply.Pieces, nil
}

// remoteMine asks each question once: a map.jinja repeats it for every file.
type remoteMine struct {
	agent   *agent
	answers sync.Map
}

func (m *remoteMine) Get(query mine.Query) (*value.Dict, error) {
	ask, _ := m.answers.LoadOrStore(query, sync.OnceValues(func() (*wire.Reply, error) { return m.agent.ask(wire.FromNode{Mine: &query}) }))
	reply, err := ask.(func() (*wire.Reply, error))()
	if err != nil {
		return nil, err
	}
	return reply.Mapping.Dict()
}

// setting fetches one of those that the controller withholds until a template reads it. A lazy mapping cannot
// fail, so without an answer the run stops.
func (a *agent) setting(name string) value.Value {
	if !slices.Contains(a.start.Withheld, name) {
		return nil
	}
	reply, err := a.ask(wire.FromNode{Setting: name})
	var answer *value.Dict
	if err == nil {
		answer, err = reply.Mapping.Dict()
	}
	if err != nil {
		a.run.stop(wire.AtOnce)
	}
	return answer.Field(name)
}

// logHandler passes the node's log to the controller.
type logHandler struct {
	agent *agent
	level slog.Level
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }
func (h logHandler) WithAttrs([]slog.Attr) slog.Handler               { return h }
func (h logHandler) WithGroup(string) slog.Handler                    { return h }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	return h.agent.link.Post(wire.FromNode{Log: &wire.Log{Level: record.Level, Message: record.Message}})
}
