package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/states"
)

const slotPrefix = "__slot__:salt:"

// slotDepth is how deep Salt looks for slots: in arguments, their members, and mappings in lists.
const slotDepth = 3

func hasSlots(arguments *value.Dict) bool { return holdsSlot(arguments, slotDepth) }

func holdsSlot(data value.Value, depth int) bool {
	switch data := data.(type) {
	case value.Str:
		return strings.HasPrefix(string(data), slotPrefix)
	case *value.List:
		return depth > 0 && slices.ContainsFunc(data.Items, func(item value.Value) bool { return holdsSlot(item, depth-1) })
	case *value.Dict:
		return depth > 0 && slices.ContainsFunc(data.Entries(), func(entry value.Entry) bool { return holdsSlot(entry.Value, depth-1) })
	}
	return false
}

// resolveState returns the state's struct, evaluating its slots now that its turn has come.
func (r *run) resolveState(ctx context.Context, t *task, env *states.Env) (states.State, error) {
	if t.state != nil || t.argumentFault != nil {
		return t.state, t.argumentFault
	}
	arguments, err := fillSlots(ctx, env.Env, t.arguments)
	if err != nil {
		return nil, err
	}
	env.Name = value.Text(arguments.Field("name"))
	env.Arguments = env.Arguments.Copy()
	for _, entry := range arguments.Entries() {
		env.Arguments.Put(entry)
	}
	state := t.definition.New()
	_, err = r.decoder.bind(t, state, arguments)
	return state, err
}

func fillSlots(ctx context.Context, env *minion.Env, arguments *value.Dict) (*value.Dict, error) {
	var faults diag.List
	var fill func(data value.Value, depth int, pos diag.Pos) value.Value
	fill = func(data value.Value, depth int, pos diag.Pos) value.Value {
		if !holdsSlot(data, depth) {
			return data
		}
		switch data := data.(type) {
		case *value.List:
			filled := value.NewList()
			for i, item := range data.Items {
				filled.Append(fill(item, depth-1, data.Pos(i).Or(pos)))
			}
			return filled
		case *value.Dict:
			filled := data.Copy()
			for i, entry := range filled.Entries() {
				filled.Entries()[i].Value = fill(entry.Value, depth-1, entry.Pos.Or(pos))
			}
			return filled
		}
		answer, err := evaluateSlot(ctx, env, value.Text(data))
		faults.Add(diag.At(pos, err))
		return answer
	}
	return fill(arguments, slotDepth, diag.Pos{}).(*value.Dict), faults.Err()
}

// slot is `function(arguments).key.path ~ suffix`.
type slot struct {
	function     string
	words        []string
	path, suffix string
}

func evaluateSlot(ctx context.Context, env *minion.Env, text string) (value.Value, error) {
	parsed, err := parseSlot(strings.TrimPrefix(text, slotPrefix))
	if err != nil {
		return nil, err
	}
	answer, err := env.Query(ctx, parsed.function, pyyaml.SplitArguments(parsed.words))
	if parsed.path != "" {
		answer = value.OrNone(value.Lookup(answer, parsed.path, "."))
	}
	if parsed.suffix != "" {
		answer = value.Str(value.Text(answer) + parsed.suffix)
	}
	return answer, err
}

func parseSlot(text string) (slot, error) {
	function, inside, _ := strings.Cut(text, "(")
	parsed := slot{function: strings.TrimSpace(function)}
	var quote rune
	depth, start := 0, 0
	for i, char := range inside {
		switch {
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '\'' || char == '"':
			quote = char
		case depth == 0 && (char == ',' || char == ')'):
			if word := strings.TrimSpace(inside[start:i]); word != "" {
				parsed.words = append(parsed.words, word)
			}
			start = i + 1
			if char == ')' {
				path, suffix, _ := strings.Cut(inside[start:], "~")
				parsed.path, parsed.suffix = strings.TrimPrefix(strings.TrimSpace(path), "."), unquoted(strings.TrimSpace(suffix))
				return parsed, nil
			}
		case strings.ContainsRune("([{", char):
			depth++
		case strings.ContainsRune(")]}", char):
			depth--
		}
	}
	return parsed, fmt.Errorf("the slot %s lacks a bracket or a quote; write %sfunction(arguments)", parsed.function, slotPrefix)
}

// unquoted drops a pair of quotes around the text that a slot appends.
func unquoted(text string) string {
	if len(text) >= 2 && strings.ContainsRune(`'"`, rune(text[0])) && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return text
}
