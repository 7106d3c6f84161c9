package familytest

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// RandomFile is a family's share of the random sequences: a scenario whose section states has one state to a
// line, with choices such as <a|b|>.
const RandomFile = "random.txtar"

// draw returns one of the scenario's states, with a choice made at each place.
func (s *scenario) draw(random *rand.Rand) string {
	innermost := regexp.MustCompile(`<[^<>]*\|[^<>]*>`)
	state := s.states[random.IntN(len(s.states))]
	for innermost.MatchString(state) {
		state = innermost.ReplaceAllStringFunc(state, func(group string) string {
			choices := strings.Split(group[1:len(group)-1], "|")
			return choices[random.IntN(len(choices))]
		})
	}
	return state
}
