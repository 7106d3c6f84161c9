package saltfilters

import (
	"slices"

	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

func regexFilters() table {
	const flags = "ignorecase multiline"
	return table{
		"regex_search":              define(groupsOf((*pattern.Regexp).Search), "txt rgx", flags),
		"regex_match":               define(groupsOf((*pattern.Regexp).Match), "txt rgx", flags),
		"regex_replace":             define(regexReplace, "txt rgx val", flags),
		"regex_escape":              define(regexEscape, "value", ""),
		"check_whitelist_blacklist": define(checkLists, "value", "whitelist blacklist"),
	}
}

// compile reads the pattern from parameter 1, and its two flags from firstFlag on.
func compile(p *params, firstFlag int) (*pattern.Regexp, error) {
	var flags pattern.Flags
	if p.Bool(firstFlag, false) {
		flags |= pattern.IgnoreCase
	}
	if p.Bool(firstFlag+1, false) {
		flags |= pattern.Multiline
	}
	return pattern.Compile(p.NeedStr(1), flags)
}

// groupsOf gives the groups of a match, so one without groups is an empty tuple, which is false.
func groupsOf(find func(*pattern.Regexp, string) (*pattern.Match, error)) body {
	return func(p *params) (value.Value, error) {
		re, err := compile(p, 2)
		if err != nil {
			return nil, err
		}
		match, err := find(re, p.NeedStr(0))
		if match == nil {
			return value.None, err
		}
		return match.Groups(), nil
	}
}

func matches(p *params) (value.Value, error) {
	groups, err := groupsOf((*pattern.Regexp).Match)(p)
	return value.Bool(!value.IsNone(groups)), err
}

func regexReplace(p *params) (value.Value, error) {
	re, err := compile(p, 3)
	if err != nil {
		return nil, err
	}
	replaced, _, err := re.Sub(p.NeedStr(2), p.NeedStr(0), 0)
	return value.Str(replaced), err
}

func regexEscape(p *params) (value.Value, error) { return value.Str(pattern.Escape(p.NeedStr(0))), nil }

func checkLists(p *params) (value.Value, error) {
	text, isText := input(p).(value.Str)
	listed := func(i int) bool {
		if !p.Bool(i, false) || !isText {
			return false
		}
		expressions := []value.Value{p.Value(i, nil)}
		if _, single := expressions[0].(value.Str); !single {
			expressions = p.Items(i)
		}
		return slices.ContainsFunc(value.Texts(expressions), func(expression string) bool {
			found, err := pattern.GlobOrRegexp(expression, string(text))
			p.Fail(err)
			return found
		})
	}
	return value.Bool(!listed(2) && (listed(1) || !p.Bool(1, false))), nil
}
