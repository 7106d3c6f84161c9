package pybridge

import (
	"slices"
	"strings"

	"gosalt/internal/host/image"
	"gosalt/internal/value"
)

// Answer is what an execution function returns on a simulated node.
type Answer struct {
	// Call is the function's name, or that and its arguments joined by spaces. Each * matches any text.
	Call  string
	Value value.Value
}

// Answers stand in for functions of any origin. The last that matches counts.
type Answers []Answer

// covers reports whether some call of a function has an answer.
func (a Answers) covers(name string) bool {
	return slices.ContainsFunc(a, func(answer Answer) bool {
		function, _, _ := strings.Cut(answer.Call, " ")
		return image.Matches(function, name)
	})
}

// coversAll reports whether every call of a function has an answer.
func (a Answers) coversAll(name string) bool {
	return slices.ContainsFunc(a, func(answer Answer) bool { return image.Matches(answer.Call, name) })
}

// to returns nil for a call without an answer. The value is a copy, as templates change what they get.
func (a Answers) to(name string, arguments value.Args) value.Value {
	if !a.covers(name) {
		return nil
	}
	words := append([]string{name}, value.Texts(arguments.Positional)...)
	for key, item := range arguments.Keywords.All() {
		words = append(words, value.Text(key)+"="+value.Text(item))
	}
	for _, answer := range slices.Backward(a) {
		if image.Matches(answer.Call, name) || image.Matches(answer.Call, strings.Join(words, " ")) {
			return value.DeepCopy(answer.Value)
		}
	}
	return nil
}
