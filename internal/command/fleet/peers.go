package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/peer"
	"gosalt/internal/minion/target"
)

// service is the connection on which a node answers the calls of others, one at a time, until the stage ends.
// It is apart from the node's own run, which may be under way.
type service struct {
	mutex sync.Mutex
	visit *visit
	// task holds the node's pillar.
	task *wire.Task
	// err is the first failure. A node that is down is not waited for twice in a stage.
	err error
}

// callFor runs a function on one node for another, whose name comes from the connection that it asked on.
func (f *Fleet) callFor(ctx context.Context, caller string, request Request, call wire.PeerCall) (wire.Data, error) {
	if !peer.MayCall(call.Function) {
		return nil, fmt.Errorf("a node may not call %s on another", call.Function)
	}
	names, err := f.match(ctx, question{kind: "glob", expression: call.Node, fromNode: true})
	if err != nil {
		return nil, &guardedError{"the model cannot list its nodes", err}
	}
	if len(names) == 0 {
		return nil, errors.New("no node of the model or of --on has that name")
	}
	stored, _ := f.services.LoadOrStore(names[0], &service{})
	call.Preview = call.Preview || request.Test
	answer, err := stored.(*service).call(ctx, f, names[0], caller, call)
	if err != nil {
		message := fmt.Sprintf("no answer to %s from %s", call.Function, Label(names[0]))
		return nil, &guardedError{message, blame(names[0], err)}
	}
	return answer, nil
}

func (s *service) call(ctx context.Context, f *Fleet, name, caller string, call wire.PeerCall) (wire.Data, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	limited, cancel := f.withTimeLimit(ctx)
	defer cancel()
	if s.visit == nil {
		s.visit = &visit{Fleet: f}
		s.err = s.open(limited, name, call.Preview)
	}
	if s.err != nil {
		return nil, s.err
	}
	s.visit.admits = func(expression string) (bool, error) { return f.fits(ctx, caller, expression) }
	task := *s.task
	task.Call = &call
	task.Caller = caller
	var done *wire.Done
	done, s.err = s.visit.do(limited, &task)
	if s.err != nil {
		return nil, s.err
	}
	return done.Answer, done.Faults.Err()
}

func (s *service) open(ctx context.Context, name string, preview bool) (err error) {
	if s.visit.plan, err = s.visit.Fleet.plan(ctx, name); err != nil {
		return err
	}
	member, err := s.visit.load(ctx, Request{Test: preview})
	if err != nil {
		return err
	}
	s.task, err = taskFor(member, wire.Serve)
	return err
}

// fits judges a caller for the node that it has called, which may no more spell out its pillar than a mine query may.
func (f *Fleet) fits(ctx context.Context, caller, expression string) (bool, error) {
	if err := f.checkTarget(question{kind: "compound", expression: expression, fromNode: true}); err != nil {
		return false, err
	}
	verdict, err := f.judge(ctx, caller, "compound", expression)
	if err != nil {
		return false, fmt.Errorf("the controller cannot tell whether %s matches", Label(caller))
	}
	return verdict == target.Yes, nil
}

// endStage forgets what the nodes have said, since the stage may have changed them.
func (f *Fleet) endStage() {
	for _, stored := range f.services.Range {
		stored.(*service).visit.close()
	}
	f.services.Clear()
	f.inquiries.Clear()
	f.matches.Clear()
}
