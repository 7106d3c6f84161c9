package check

import (
	"errors"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/minion/python"
)

// outcome is what apply would do on the simulated node, before anyone asks what that rests on.
func (t *trial) outcome() finding.Verdict {
	switch {
	case t.refused:
		return finding.Refused
	case t.Idle():
		return finding.Idle
	case slices.ContainsFunc(t.faults, func(f *fault) bool { return f.fails }):
		return finding.Fails
	}
	return finding.Runs
}

// verdict is the outcome, if one of the faults behind it is certain.
func (t *trial) verdict() finding.Verdict {
	outcome := t.outcome()
	isCertain := func(f *fault) bool {
		return f.severity == Error && (outcome == finding.Refused && f.refuses || outcome == finding.Fails && f.fails)
	}
	if (outcome == finding.Refused || outcome == finding.Fails) && !slices.ContainsFunc(t.faults, isCertain) {
		return finding.Unknown
	}
	return outcome
}

// markRefusals is for the faults of the pillar and of the SLS files, for any of which apply refuses.
func (t *trial) markRefusals() {
	for _, f := range t.faults {
		f.refuses = f.severity == Error || f.code == NotChecked
		t.refused = t.refused || f.refuses
	}
}

// flagUnchecked makes an error of each uncertain fault that has left the whole node unread, and of each
// SLS that no made-up answer could render.
func (t *trial) flagUnchecked() {
	if t.Subject.Piece {
		return
	}
	for _, f := range t.faults {
		switch {
		case !f.refuses || f.severity == Error || f.code == MissingFormula || f.disowned:
		case t.Job == nil || t.Idle():
			f.code = NotChecked
			f.severity = Error
			f.Error = f.Note("so none of the node's states is checked")
		case f.code == NotChecked, f.lacksFact:
			f.code = NotChecked
			f.severity = Error
			f.Error = f.Note("so the states of this SLS are not checked")
			if errors.Is(f.Cause, python.ErrForbidden) && len(f.Notes) == 1 {
				f.Error = f.Note("add --python to run it")
			}
		}
	}
}

// flagSilenced names what goes unchecked behind a fault that the report leaves out.
func (t *trial) flagSilenced(isSilenced func(Finding) bool) {
	for _, f := range t.faults {
		if !f.refuses || f.code == NotChecked || !isSilenced(t.finding(f)) {
			continue
		}
		switch {
		case t.Job == nil:
			t.warn(NotChecked, nil, diag.Errorf(f.Pos, "no state is checked, as the pillar has a fault that is silenced"))
		case f.template != nil:
			t.warn(NotChecked, nil, diag.Errorf(f.Pos, "%s is not checked, as it stops at a fault that is silenced", f.template.Name))
		}
	}
}
