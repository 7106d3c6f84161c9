package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/states"
)

// Stateful says that a command reports its own changes.
type Stateful struct {
	On bool
	// TestName is a command that Salt runs in a preview. gosalt's preview says that it does not.
	TestName string
}

func (s *Stateful) DecodeArg(given value.Value) error {
	if _, ok := given.(*value.List); !ok {
		return args.Decode(&s.On, given)
	}
	var settings []*value.Dict
	err := args.Decode(&settings, given)
	for _, setting := range settings {
		s.On = true
		s.TestName = cmp.Or(s.TestName, value.Text(setting.Field("test_name")))
	}
	return err
}

// verdict is what a stateful command printed.
type verdict struct {
	changed bool
	comment string
	fields  *value.Dict
	// output is what came before the verdict.
	output string
}

func parseVerdict(stdout string) (verdict, error) {
	fields, output, err := verdictFields(stdout)
	if err != nil {
		return verdict{}, err
	}
	parsed := verdict{fields: fields, output: output, comment: value.Text(fields.Delete(value.Str("comment")))}
	if changed := fields.Field("changed"); changed != nil {
		switch strings.ToLower(value.Text(changed)) {
		case "true", "yes", "1":
			parsed.changed = true
		case "false", "no", "0":
		default:
			return verdict{}, fmt.Errorf("the command printed changed=%s, which is neither yes nor no", value.Repr(changed))
		}
	}
	return parsed, nil
}

func verdictFields(stdout string) (fields *value.Dict, output string, err error) {
	if data, err := pyjson.Load(&diag.Source{Text: stdout}); err == nil {
		fields, ok := data.(*value.Dict)
		if !ok {
			return nil, "", errors.New("the JSON that a stateful command prints must be an object")
		}
		return fields, "", nil
	}
	unreadable := errors.New("a stateful command must print JSON, or end with a line of name=value pairs")
	lastBreak := strings.LastIndexByte(strings.TrimRightFunc(stdout, unicode.IsSpace), '\n')
	words, err := shellwords.Split(stdout[lastBreak+1:])
	if err != nil {
		return nil, "", unreadable
	}
	fields = value.NewDict()
	for _, word := range words {
		name, setting, ok := strings.Cut(word, "=")
		if !ok {
			return nil, "", unreadable
		}
		fields.With(name, value.Str(setting))
	}
	return fields, stdout[:max(lastBreak, 0)], nil
}

func statefulReport(outcome cmd.Outcome, ran string, hide bool) (states.Report, error) {
	said, err := parseVerdict(outcome.Stdout)
	silent := outcome.Stdout == ""
	if err == nil {
		outcome.Stdout = said.output
	}
	if hide {
		outcome.Hide()
	}
	if err != nil {
		return states.Report{Changes: outcome.Dict()}, err
	}
	report := states.Report{Comment: said.comment}
	if silent {
		report.Comment = outcome.Stderr
	}
	if said.changed {
		report.Changes = said.fields
		for key, item := range outcome.Dict().All() {
			if report.Changes.Get(key) == nil {
				report.Changes.Set(key, item)
			}
		}
	}
	if outcome.Retcode != 0 {
		report.Comment = cmp.Or(report.Comment, ran)
	}
	return concluded(report, outcome)
}
