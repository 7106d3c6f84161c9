package value

import (
	"strconv"
	"strings"
)

// Lookup follows a path such as "a:b:0" as Salt's pillar.get does, and returns nil if it leads nowhere.
func Lookup(root Value, path, delimiter string) Value {
	for step := range strings.SplitSeq(path, delimiter) {
		switch container := root.(type) {
		case *Dict:
			root = lookupKey(container, step)
		case *List:
			root = lookupItem(container, step)
		default:
			return nil
		}
	}
	return root
}

// lookupKey also finds a key that YAML typed, so that "ports:80" reaches the number 80.
func lookupKey(dict *Dict, step string) Value {
	if found := dict.Field(step); found != nil {
		return found
	}
	switch step {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return dict.Get(Bool(true))
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return dict.Get(Bool(false))
	case "None", "null", "Null", "NULL", "~":
		return dict.Get(None)
	}
	if step == "" || !strings.ContainsAny(step[:1], "+-.0123456789") {
		return nil
	}
	if number, err := strconv.ParseInt(step, 10, 64); err == nil {
		return dict.Get(Int(number))
	}
	if number, err := strconv.ParseFloat(step, 64); err == nil {
		return dict.Get(Float(number))
	}
	return nil
}

// lookupItem prefers a key of a mapping in the list to an index.
func lookupItem(list *List, step string) Value {
	index, err := strconv.Atoi(step)
	var key Value = Int(index)
	if err != nil {
		key = Str(step)
	}
	for _, item := range list.Items {
		if dict, ok := item.(*Dict); ok && dict.Get(key) != nil {
			return dict.Get(key)
		}
	}
	if index < 0 {
		index += len(list.Items)
	}
	if err != nil || index < 0 || index >= len(list.Items) {
		return nil
	}
	return list.Items[index]
}

// Nest returns {a: {b: leaf}} for the steps a and b. There must be at least one step.
func Nest(steps []string, leaf Value) *Dict {
	if len(steps) > 1 {
		leaf = Nest(steps[1:], leaf)
	}
	return NewDict().With(steps[0], leaf)
}
