package syntax

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"gosalt/internal/value"
)

// Query asks for the exports of other nodes.
type Query struct {
	AllEnvs, IgnoreErrors bool
	// Export is the path whose value each node answers with. Without one the answer is the nodes' names.
	Export []string
	// Tests are combined from left to right, with no precedence.
	Tests []Test
}

// Test compares a node's export with a parameter of the asking node, or with a literal.
type Test struct {
	// Or joins this test to those before it; the alternative is "and".
	Or      bool
	Unequal bool
	Export  []string
	Self    []string
	Literal value.Value
}

type queryScanner struct {
	*Marks
	rest string
}

func (m *Marks) parseQuery(body string) (*Query, error) {
	scanner := queryScanner{Marks: m, rest: body}
	query, err := scanner.query()
	if err != nil {
		return nil, fmt.Errorf("malformed query: %w", err)
	}
	return query, nil
}

func (s *queryScanner) query() (*Query, error) {
	var query Query
	for more := true; more; {
		switch {
		case s.accept("+AllEnvs"):
			query.AllEnvs = true
		case s.accept("+IgnoreErrors"):
			query.IgnoreErrors = true
		default:
			more = false
		}
	}
	if first := s.word(); !strings.EqualFold(first, "if") {
		query.Export = s.Split(first)[1:]
		if len(query.Export) == 0 {
			return nil, fmt.Errorf("expected exports%sKEY or \"if\", found %q", s.Delimiter, first)
		}
		if s.done() {
			return &query, nil
		}
		if !s.accept("if") {
			return nil, s.expected(`"if"`)
		}
	}
	var err error
	query.Tests, err = s.tests()
	return &query, err
}

func (s *queryScanner) tests() ([]Test, error) {
	var tests []Test
	for or := false; ; {
		test := Test{Or: or}
		if err := s.operand(&test); err != nil {
			return nil, err
		}
		test.Unequal = s.accept("!=")
		if !test.Unequal && !s.accept("==") {
			return nil, s.expected("== or != with a space on each side")
		}
		if err := s.operand(&test); err != nil {
			return nil, err
		}
		if len(test.Export) == 0 || len(test.Self) == 0 && test.Literal == nil {
			return nil, errors.New("a test compares one export with a value or with a parameter of self")
		}
		tests = append(tests, test)
		if s.done() {
			return tests, nil
		}
		or = s.accept("or")
		if !or && !s.accept("and") {
			return nil, s.expected(`"and" or "or"`)
		}
	}
}

func (s *queryScanner) operand(test *Test) error {
	word := s.word()
	if word == "" {
		return s.expected("a value")
	}
	path := s.Split(word)
	switch first := strings.ToLower(path[0]); first {
	case "exports":
		test.Export = path[1:]
	case "self":
		test.Self = path[1:]
	case "true", "false":
		test.Literal = value.Bool(first == "true")
	default:
		test.Literal = literalOf(word)
	}
	return nil
}

// literalOf reads decimal numbers without an exponent. Any other word is text, quotes included.
func literalOf(word string) value.Value {
	if strings.Trim(strings.TrimPrefix(word, "-"), "0123456789.") != "" || len(word) > 1000 {
		return value.Str(word)
	}
	if whole, ok := new(big.Int).SetString(word, 10); ok {
		return value.NewBigInt(whole)
	}
	if number, err := strconv.ParseFloat(word, 64); err == nil {
		return value.Float(number)
	}
	return value.Str(word)
}

const blanks = " \t\r\n"

func (s *queryScanner) done() bool {
	s.rest = strings.TrimLeft(s.rest, blanks)
	return s.rest == ""
}

func (s *queryScanner) accept(token string) bool {
	if s.done() || len(s.rest) < len(token) || !strings.EqualFold(s.rest[:len(token)], token) {
		return false
	}
	s.rest = s.rest[len(token):]
	return true
}

func (s *queryScanner) word() string {
	s.done()
	end := strings.IndexAny(s.rest, blanks)
	if end < 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return word
}

func (s *queryScanner) expected(what string) error {
	if s.done() {
		return fmt.Errorf("expected %s at its end", what)
	}
	return fmt.Errorf("expected %s, found %q", what, s.word())
}
