package gpg

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/gpg"
	"gosalt/states"
)

type Present struct {
	Selection
	Server     string    `salt:"keyserver" doc:"Where to fetch them; by default keys.openpgp.org."`
	Trust      gpg.Trust `salt:"trust" doc:"How far their owners are trusted: expired, unknown, not_trusted, marginally, fully or ultimately."`
	Sources    []string  `salt:"source" doc:"URLs or paths to try if the keyserver fails. Only the named keys are taken from them."`
	SkipServer bool      `salt:"skip_keyserver" doc:"Go straight to source."`
	Text       string    `salt:"text" doc:"Armoured keys, in place of a keyserver and sources."`
	SubkeyAge  int       `salt:"subkey_maxage" default:"100" doc:"Look for a newer key until this many days after a subkey has expired. 0 never does."`
}

func (p *Present) Validate() error {
	if err := p.Selection.Validate(); err != nil {
		return err
	}
	for _, id := range p.Keys {
		if !id.IsWhole() {
			return fmt.Errorf("%s is no ID or fingerprint, which have 8, 16 or 40 digits; a number needs quotes", id)
		}
	}
	if p.SkipServer && p.Text == "" && len(p.Sources) == 0 {
		return errors.New("skip_keyserver needs a source")
	}
	return nil
}

func (p *Present) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	ring, err := p.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	var errands []*errand
	preview := newAccount()
	for _, id := range p.Keys {
		one := &errand{Present: p, ring: ring, id: id}
		if err := one.plan(ctx, env, preview); err != nil {
			return states.Plan{}, err
		}
		errands = append(errands, one)
	}
	if preview.changes.Len() == 0 {
		return states.Plan{Preview: preview.report()}, nil
	}
	return states.Plan{Preview: preview.report(), Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		done := newAccount()
		var faults []error
		for _, one := range errands {
			faults = append(faults, one.run(ctx, env, h, done))
		}
		return done.report(), errors.Join(faults...)
	}}, nil
}

// account is a report in the making, whose changes are by key.
type account struct {
	lines   []string
	changes *value.Dict
}

func newAccount() *account { return &account{changes: value.NewDict()} }

func (a *account) say(format string, operands ...any) {
	a.lines = append(a.lines, fmt.Sprintf(format, operands...))
}

func (a *account) note(id gpg.ID, what string, detail value.Value) {
	value.Update(a.changes, value.Nest([]string{string(id), what}, detail), false)
}

func (a *account) report() states.Report {
	return states.Report{Comment: strings.Join(a.lines, "\n"), Changes: a.changes}
}
