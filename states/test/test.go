// Package test holds the states that only pretend, for trying out requisites and checking pillar.
package test

import (
	"cmp"
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[SucceedWithoutChanges]("test.nop", "Does nothing; an anchor for requisites."),
		states.Define[SucceedWithoutChanges]("test.succeed_without_changes", "Succeeds."),
		states.Define[SucceedWithChanges]("test.succeed_with_changes", "Succeeds, and pretends to have changed something."),
		states.Define[FailWithoutChanges]("test.fail_without_changes", "Fails."),
		states.Define[FailWithChanges]("test.fail_with_changes", "Fails, and pretends to have changed something."),
		states.Define[Configurable]("test.configurable_test_state", "Has the result, changes and comment that it is given."),
		states.Define[ShowNotification]("test.show_notification", "Shows a text among the results."),
		states.Define[CheckPillar]("test.check_pillar", "Fails unless pillar keys exist and have the right types."),
	}
}

// Pretence is what the states of the family share.
type Pretence struct {
	Name    string `salt:"name" doc:"Any text."`
	Comment string `salt:"comment" doc:"The comment of the result."`
}

// React reports the states that set it off as its changes.
func (p Pretence) React(_ context.Context, env *states.Env) (states.Plan, error) {
	triggers := value.NewList()
	for _, trigger := range env.Triggers {
		triggers.Append(value.Str(trigger.Module + ": " + trigger.ID))
	}
	report := states.Report{
		Comment: cmp.Or(p.Comment, "Watch statement fired."),
		Changes: value.NewDict().With("Requisites with changes", triggers),
	}
	return pretend(report, report.Comment, true)
}

// pretend returns a plan that ends in report, and leaves the host alone.
func pretend(report states.Report, previewComment string, succeeds bool) (states.Plan, error) {
	preview := report
	preview.Comment = previewComment
	var failure error
	if !succeeds {
		failure = errors.New(cmp.Or(report.Comment, "Failure!"))
		report.Comment = ""
	}
	if report.Changes.Len() == 0 {
		return states.Plan{Preview: report}, failure
	}
	return states.Plan{
		Preview: preview,
		Apply:   func(context.Context, host.Host) (states.Report, error) { return report, failure },
	}, nil
}

func pretendedChange() *value.Dict {
	change := modules.OldAndNew(value.Str("Unchanged"), value.Str("Something pretended to change"))
	return value.NewDict().With("testing", change)
}
