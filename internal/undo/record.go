package undo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// record is something that a family's program keeps.
type record struct {
	Thing host.Thing    `json:"thing"`
	Look  host.Action   `json:"look,omitzero"`
	Pick  string        `json:"pick,omitempty"`
	Was   string        `json:"was,omitempty"`
	Holds host.Action   `json:"holds,omitzero"`
	Back  []host.Action `json:"back,omitempty"`
	After []host.Action `json:"after,omitempty"`
	New   bool          `json:"new,omitempty"`
	// Step counts the changes of a thing that is taken back one change at a time, from 1.
	Step int `json:"step,omitempty"`
	// Lost says why the thing cannot be taken back, which voids its other steps.
	Lost string `json:"lost,omitempty"`
}

func (c *record) thing() host.Thing { return c.Thing }
func (c *record) key() string       { return recordKey(c.Thing, max(c.Step, 1)) }
func (c *record) was() string       { return c.Was }
func (c *record) action() string    { return restoredUnless(c.New) }

func recordKey(thing host.Thing, step int) string {
	return "record " + thing.Kind + "\x00" + thing.Name + "\x00" + thing.Place + "\x00" + strconv.Itoa(step)
}

// recordsOf returns the steps of a thing, in their order.
func (r *run) recordsOf(thing host.Thing) (steps []*record) {
	for {
		next := r.byKey[recordKey(thing, len(steps)+1)]
		if next == nil {
			return steps
		}
		steps = append(steps, next.subject.(*record))
	}
}

func (r *run) lastStep(c *record) *record {
	steps := r.recordsOf(c.Thing)
	return steps[len(steps)-1]
}

func (r *run) isVoid(c *record) bool { return r.lastStep(c).Lost != "" }

// predates reports whether a mark is one that the thing had before this step.
func (r *run) predates(mark string, c *record) bool {
	return slices.ContainsFunc(r.recordsOf(c.Thing)[:c.Step], func(step *record) bool { return step.Was == mark })
}

// looker reads a machine at one moment, so that many records share a listing.
type looker struct {
	host.View
	// effects is the recorder's count, and negative where no file is known without reading it.
	effects int
	answers map[string]answer
}

type answer struct {
	status int
	text   string
	// refusal is set for a status that means failure.
	refusal error
}

func (c *record) look(ctx context.Context, looker *looker) (string, error) {
	if c.Look == (host.Action{}) {
		return "", nil
	}
	said, err := looker.ask(ctx, c.Look)
	if err != nil {
		return "", err
	}
	if c.Step > 0 && !c.Look.MayFail && said.refusal != nil {
		return "", said.refusal
	}
	if c.Pick != "" {
		pick, err := regexp.Compile(c.Pick)
		if err != nil {
			return "", err
		}
		said.text = strings.Join(pick.FindAllString(said.text, -1), "\n")
	}
	return strconv.Itoa(said.status) + " " + digestOf([]byte(said.text)), nil
}

// whyChanged tells a thing that was changed since from one that cannot be read, as when its server is down.
func (c *record) whyChanged(ctx context.Context, looker *looker) error {
	said, _ := looker.ask(ctx, c.Look) // its mark has told of a failure
	if c.Step == 0 && said.refusal != nil {
		return said.refusal
	}
	return errChanged
}

// ask takes any status for an answer: many programs fail for what is not there.
func (l *looker) ask(ctx context.Context, question host.Action) (answer, error) {
	key, _ := json.Marshal(question) // it has been stored, or is about to be
	if said, known := l.answers[string(key)]; known {
		return said, nil
	}
	said, err := ask(ctx, l, question)
	if err != nil {
		return answer{}, err
	}
	if l.answers == nil {
		l.answers = map[string]answer{}
	}
	l.answers[string(key)] = said
	return said, nil
}

func ask(ctx context.Context, view host.View, question host.Action) (said answer, err error) {
	switch {
	case question.Command != nil:
		result, err := view.Probe(ctx, *question.Command)
		if result.Status != 0 || !strings.HasPrefix(result.Stdout, question.Prefix) {
			said.refusal = tool.Failure{Program: question.Command.Argv[0], Result: result}
		}
		return answer{result.Status, result.Stdout, said.refusal}, err
	case question.Request != nil:
		response, err := view.Query(ctx, *question.Request)
		return answer{response.Status, string(response.Body), refusal(*question.Request, response)}, err
	}
	members, err := view.ReadDir(question.List)
	for _, member := range members {
		said.text += member.Name + "\n"
	}
	return said, err
}

func refusal(request host.Request, response host.Response) error {
	if response.Status < 400 {
		return nil
	}
	return fmt.Errorf("%s answered with status %d", host.PublicURL(request.URL), response.Status)
}

// errIdle is the outcome of a step that has changed nothing, or that is already taken back.
var errIdle = errors.New("there is nothing to take back")

// restore looks at a step again, since taking back one thing may alter another.
func (c *record) restore(ctx context.Context, r *restorer) error {
	if c.Step == 0 {
		return r.act(ctx, c.Back)
	}
	before, err := c.look(ctx, &looker{View: r})
	if err != nil {
		return err
	}
	if r.predates(before, c) {
		return errIdle
	}
	if err := c.checkEmpty(ctx, r); err != nil {
		return err
	}
	if err := r.act(ctx, c.Back); err != nil || !r.RunMode().IsReal() {
		return err
	}
	// Some clients exit with 0 whatever the server says.
	if after, _ := c.look(ctx, &looker{View: r}); after == before {
		return errors.New("taking it back had no effect")
	}
	return nil
}

// checkEmpty passes in a preview, where the earlier steps have not yet taken the run's own things out.
func (c *record) checkEmpty(ctx context.Context, r *restorer) error {
	if c.Holds == (host.Action{}) || !r.RunMode().IsReal() {
		return nil
	}
	data, err := ask(ctx, r, c.Holds)
	if err := errors.Join(err, data.refusal); err != nil {
		return fmt.Errorf("cannot tell whether it holds data: %w", err)
	}
	if strings.TrimSpace(data.text) != "" {
		return leftAlone("it holds data")
	}
	return nil
}

func (r *restorer) act(ctx context.Context, actions []host.Action) error {
	for _, action := range actions {
		var err error
		if action.Command != nil {
			_, err = tool.Run(ctx, r, *action.Command)
		} else {
			var response host.Response
			response, err = r.Send(ctx, *action.Request)
			err = cmp.Or(err, refusal(*action.Request, response))
		}
		if err != nil && !action.MayFail && !errors.Is(err, host.ErrDeferred) {
			return err
		}
	}
	return nil
}

func (r *Recording) Keep(ctx context.Context, thing host.Thing, describe func() (host.Reversal, error)) {
	r.covered = true
	if !r.recorder.isReal() {
		r.foreseePaths(thing, describe)
		return
	}
	r.recorder.mutex.Lock()
	earlier := r.recorder.run.recordsOf(thing)
	r.recorder.mutex.Unlock()
	switch last := len(earlier) - 1; {
	case last < 0:
	case earlier[last].Lost != "":
		r.lose("the %s: %s", thing, earlier[last].Lost)
		return
	case earlier[last].Step == 0:
		return
	}
	reversal, err := describe()
	if reversal.Access {
		r.risk()
	}
	r.keepPaths(reversal.Whole, reversal.Paths)
	before := &record{
		Thing: thing, New: reversal.New, Look: reversal.Look, Pick: reversal.Pick, Holds: reversal.Holds, Back: reversal.Back, After: reversal.After,
	}
	if reversal.Step || len(earlier) > 0 {
		before.Step = len(earlier) + 1
	}
	lost := r.complete(ctx, before, reversal, err)
	switch {
	case lost != "":
		r.lose("the %s: %s", thing, lost)
		if !r.isSecret(thing.String()) {
			r.keep(line{Record: &record{Thing: thing, Step: before.Step, Lost: lost}})
		}
	case reversal.Look == host.Action{}:
		for _, action := range reversal.After {
			r.write(line{React: &reaction{Triggers: []int{r.state.Index}, Command: action.Command, Follows: true}})
		}
	default:
		r.keep(line{Record: before})
	}
	r.beforeProgram()
}

// complete adds the record's mark, or returns why it cannot be taken back.
func (r *Recording) complete(ctx context.Context, before *record, reversal host.Reversal, err error) (lost string) {
	const unreadable = "it could not be read"
	actions := slices.Concat([]host.Action{before.Look, before.Holds}, before.Back, before.After)
	hasActions := len(before.Back)+len(before.After) > 0
	switch {
	case err != nil:
		return unreadable
	case reversal.Lost != "":
		return reversal.Lost
	case hasActions && !reversal.Access && (r.holdsSecret(actions...) || r.isSecret(before.Thing.String())):
		return "that needs a secret, which is not kept"
	}
	if before.Was, err = before.look(ctx, &looker{View: r.Host}); err != nil {
		return unreadable
	}
	return ""
}
