package undo

import (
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
	Back  []host.Action `json:"back,omitempty"`
	After []host.Action `json:"after,omitempty"`
}

func (c *record) thing() host.Thing { return c.Thing }
func (c *record) key() string {
	return "record " + c.Thing.Kind + "\x00" + c.Thing.Name + "\x00" + c.Thing.Place
}
func (c *record) was() string    { return c.Was }
func (c *record) action() string { return "as it was" }

// looker reads a machine at one moment, so that many records share a listing.
type looker struct {
	host.View
	// effects is the recorder's count, and negative where no file is known without reading it.
	effects int
	answers map[string]string
}

func (c *record) look(ctx context.Context, looker *looker) (string, error) {
	if c.Look == (host.Action{}) {
		return "", nil
	}
	status, text, err := looker.ask(ctx, c.Look)
	if err != nil {
		return "", err
	}
	if c.Pick != "" {
		pick, err := regexp.Compile(c.Pick)
		if err != nil {
			return "", err
		}
		text = strings.Join(pick.FindAllString(text, -1), "\n")
	}
	return status + " " + digestOf([]byte(text)), nil
}

// ask takes any status for an answer: many programs fail for what is not there.
func (l *looker) ask(ctx context.Context, question host.Action) (status, text string, err error) {
	key, _ := json.Marshal(question) // it has been stored, or is about to be
	if _, known := l.answers[string(key)]; !known {
		var code int
		if question.Command != nil {
			var result host.Result
			result, err = l.Probe(ctx, *question.Command)
			code = result.Status
			text = result.Stdout
		} else {
			var response host.Response
			response, err = l.Query(ctx, *question.Request)
			code = response.Status
			text = string(response.Body)
		}
		if err != nil {
			return "", "", err
		}
		if l.answers == nil {
			l.answers = map[string]string{}
		}
		l.answers[string(key)] = strconv.Itoa(code) + " " + text
	}
	status, text, _ = strings.Cut(l.answers[string(key)], " ")
	return status, text, nil
}

func (c *record) restore(ctx context.Context, r *restorer) error { return r.act(ctx, c.Back) }

func (r *restorer) act(ctx context.Context, actions []host.Action) error {
	for _, action := range actions {
		var err error
		switch {
		case action.Command != nil:
			_, err = tool.Run(ctx, r, *action.Command)
		case action.Request != nil:
			var response host.Response
			response, err = r.Send(ctx, *action.Request)
			if err == nil && response.Status >= 400 {
				err = fmt.Errorf("%s answered with status %d", host.PublicURL(action.Request.URL), response.Status)
			}
		default:
			err = r.Remove(action.Remove)
		}
		if err != nil && !action.MayFail && !errors.Is(err, host.ErrDeferred) {
			return err
		}
	}
	return nil
}

func (r *Recording) Keep(ctx context.Context, thing host.Thing, describe func() (host.Reversal, error)) {
	r.covered = true
	before := &record{Thing: thing}
	if !r.recorder.isReal() || r.knows(before) {
		return
	}
	reversal, err := describe()
	if reversal.Access {
		r.risk()
	}
	for _, path := range reversal.Paths {
		r.keepNew(path)
	}
	actions := slices.Concat([]host.Action{reversal.Look}, reversal.Back, reversal.After)
	followsFiles := reversal.Look == host.Action{}
	if err == nil && len(actions) > 1 {
		before.Look = reversal.Look
		before.Pick = reversal.Pick
		before.Back = reversal.Back
		before.After = reversal.After
		before.Was, err = before.look(ctx, &looker{View: r.Host})
	}
	switch {
	case err != nil:
		r.lose("the %s, which could not be read", thing)
	case reversal.Lost != "":
		r.lose("the %s: %s", thing, reversal.Lost)
		r.keep(line{Record: &record{Thing: thing}})
	case !reversal.Access && (r.holdsSecret(actions...) || r.recorder.options.Mask(thing.String()) != thing.String()):
		r.lose("the %s, since that needs a secret, which is not kept", thing)
	case followsFiles:
		for _, action := range reversal.After {
			r.write(line{React: &reaction{Triggers: []int{r.state.Index}, Command: action.Command, Follows: true}})
		}
	case len(actions) > 1:
		r.keep(line{Record: before})
	}
	r.beforeProgram()
}
