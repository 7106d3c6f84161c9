package target

import (
	"errors"
	"fmt"
	"strings"
)

// maxDepth bounds brackets, and node groups that name each other.
const maxDepth = 100

func isOperator(word string) bool {
	return word == "and" || word == "or" || word == "not" || word == "(" || word == ")"
}

// compound evaluates words such as `G@role:web and not db*` as it parses them.
type compound struct {
	node  Node
	words []string
	err   error
}

func (n Node) matchCompound(expression string, depth int) (Verdict, error) {
	if n.judged == nil {
		n.judged = map[string]Verdict{}
	}
	parser := &compound{node: n, words: strings.Fields(expression)}
	matched := parser.either(depth)
	if parser.err == nil && len(parser.words) > 0 {
		parser.err = fmt.Errorf("expected and or or before %q", parser.words[0])
	}
	if parser.err != nil && depth == 0 {
		return No, fmt.Errorf("cannot read the target %q: %w", expression, parser.err)
	}
	return matched, parser.err
}

func (c *compound) accept(word string) bool {
	if c.err != nil || len(c.words) == 0 || c.words[0] != word {
		return false
	}
	c.words = c.words[1:]
	return true
}

func (c *compound) either(depth int) Verdict {
	matched := c.both(depth)
	for c.accept("or") {
		matched = max(c.both(depth), matched)
	}
	return matched
}

func (c *compound) both(depth int) Verdict {
	matched := c.operand(depth)
	// Salt reads `a not b` as `a and not b`.
	for c.accept("and") || c.err == nil && len(c.words) > 0 && c.words[0] == "not" {
		matched = min(c.operand(depth), matched)
	}
	return matched
}

func (c *compound) operand(depth int) Verdict {
	switch {
	case depth > maxDepth:
		c.err = errors.New("it is nested too deeply, or a node group contains itself")
	case c.accept("not"):
		return Yes - c.operand(depth+1)
	case c.accept("("):
		matched := c.either(depth + 1)
		if !c.accept(")") && c.err == nil {
			c.err = errors.New("a bracket is not closed; brackets need spaces around them")
		}
		return matched
	case len(c.words) == 0 || isOperator(c.words[0]):
		c.err = errors.New("an operator lacks its operand")
	default:
		kind, delimiter, expression := splitWord(c.words[0])
		var matched Verdict
		matched, c.err = c.node.judge(kind, expression, delimiter, depth)
		c.words = c.words[1:]
		return matched
	}
	return No
}

// splitWord reads `G@os:Debian`, or `G|@os|Debian` with a delimiter of its own.
func splitWord(word string) (kind, delimiter, expression string) {
	prefix, expression, found := strings.Cut(word, "@")
	if !found || prefix == "" || len(prefix) > 2 {
		return "glob", ":", word
	}
	delimiter = prefix[1:]
	if delimiter == "" {
		delimiter = ":"
	}
	kinds := []string{"grain", "grain_pcre", "pillar", "pillar_pcre", "list", "nodegroup", "ipcidr", "pcre", "range", "classes", "applications"}
	if i := strings.IndexByte("GPIJLNSERCA", prefix[0]); i >= 0 {
		return kinds[i], delimiter, expression
	}
	return "glob", ":", word
}
