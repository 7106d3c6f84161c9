// Package jmespath answers JMESPath queries on values. go-jmespath works on Go maps and floats, so
// with it `*` and keys() would give another order on each run, and 1.0 could not be told from 1.
package jmespath

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// Limits on one query.
const (
	MaxLength = 8 << 10
	// MaxSteps bounds the values that it visits and builds.
	MaxSteps = 4_000_000
)

// Search returns what expression selects from data. The result shares containers with data.
func Search(expression string, data value.Value) (value.Value, error) {
	if len(expression) > MaxLength {
		return nil, fmt.Errorf("the query is longer than the limit of %d KiB", MaxLength>>10)
	}
	q := query{rest: expression}
	root := q.expression(0)
	if q.peek() != "" {
		q.unexpected()
	}
	if q.err != nil {
		return nil, fmt.Errorf("invalid query %.200q: %w", expression, q.err)
	}
	return root(data), q.err
}

// node computes a part of a query. It never returns nil.
type node func(value.Value) value.Value

// query compiles an expression to nodes, and remembers the first fault of that or of running them.
type query struct {
	rest  string
	err   error
	steps int
}

func (q *query) failf(format string, operands ...any) value.Value {
	if q.err == nil {
		q.err, q.rest = fmt.Errorf(format, operands...), ""
	}
	return value.None
}

func (q *query) unexpected() node {
	if token := q.peek(); token == "" {
		q.failf("it ends too early")
	} else {
		q.failf("unexpected %s", token)
	}
	return identity
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
)

func startsWithAny(text, chars string) bool { return text != "" && strings.Contains(chars, text[:1]) }

// peek returns the next token, or "" at the end.
func (q *query) peek() string {
	q.rest = strings.TrimLeft(q.rest, " \t\r\n")
	switch rest := q.rest; {
	case startsWithAny(rest, letters):
		return strings.TrimSuffix(rest, strings.TrimLeft(rest, letters+digits))
	case startsWithAny(rest, "-"+digits):
		return strings.TrimSuffix(rest, strings.TrimLeft(rest[1:], digits))
	case startsWithAny(rest, "\"'`"):
		for i := 1; i < len(rest); i++ {
			switch rest[i] {
			case rest[0]:
				return rest[:i+1]
			case '\\':
				i++
			}
		}
		q.failf("a quote is never closed")
	}
	for _, pair := range []string{"[]", "[?", "||", "&&", "==", "!=", "<=", ">="} {
		if strings.HasPrefix(q.rest, pair) {
			return pair
		}
	}
	_, size := utf8.DecodeRuneInString(q.rest)
	return q.rest[:size]
}

func (q *query) next() string {
	token := q.peek()
	q.rest = q.rest[len(token):]
	return token
}

func (q *query) accept(token string) bool { return q.peek() == token && q.next() == token }

func (q *query) expect(token string) {
	if !q.accept(token) {
		q.unexpected()
	}
}

// How tightly each operator binds.
const (
	pipePower = iota + 1
	orPower
	andPower
	comparisonPower
	flattenPower
	starPower
	filterPower
	dotPower
	notPower
	bracketPower
)

func power(token string) int {
	switch token {
	case "|":
		return pipePower
	case "||":
		return orPower
	case "&&":
		return andPower
	case "==", "!=", "<", "<=", ">", ">=":
		return comparisonPower
	case "[]":
		return flattenPower
	case "[?":
		return filterPower
	case ".":
		return dotPower
	case "[":
		return bracketPower
	}
	return 0
}

func (q *query) expression(floor int) node {
	left := q.operand()
	for power(q.peek()) > floor {
		left = q.operator(left)
	}
	return left
}

func (q *query) operand() node {
	switch token := q.peek(); {
	case token == "[]", token == "[?":
		return q.operator(identity)
	case q.accept("@"):
		return identity
	case q.accept("*"):
		return q.projection(valuesOf, starPower)
	case q.accept("!"):
		negated := q.expression(notPower)
		return func(v value.Value) value.Value { return value.Bool(!truth(negated(v))) }
	case q.accept("&"):
		return constant(reference{q.expression(0)})
	case q.accept("("):
		defer q.expect(")")
		return q.expression(0)
	case q.accept("{"):
		return q.selectDict()
	case q.accept("["):
		if startsWithAny(q.peek(), "-:"+digits) || strings.HasPrefix(strings.ReplaceAll(q.rest, " ", ""), "*]") {
			return q.subscript()
		}
		return q.selectList()
	case startsWithAny(token, "'"):
		return constant(value.Str(strings.ReplaceAll(q.next()[1:len(token)-1], `\'`, "'")))
	case startsWithAny(token, "`"):
		return constant(q.literal(strings.ReplaceAll(q.next()[1:len(token)-1], "\\`", "`")))
	case startsWithAny(token, letters):
		q.next()
		if q.accept("(") {
			return q.call(token, q.expressions(")"))
		}
		return field(token)
	}
	return field(q.name())
}

func (q *query) name() string {
	switch token := q.peek(); {
	case startsWithAny(token, letters):
		return q.next()
	case startsWithAny(token, `"`):
		return value.Text(q.literal(q.next()))
	}
	q.unexpected()
	return ""
}

// literal reads JSON, or else a string that lacks its quotes, as the older syntax allows.
func (q *query) literal(text string) value.Value {
	for _, spelling := range []string{text, `"` + strings.TrimLeft(text, " ") + `"`} {
		if loaded, err := pyjson.Load(&diag.Source{Text: spelling}); err == nil {
			return loaded
		}
	}
	return q.failf("%s is not JSON", text)
}

func (q *query) operator(left node) node {
	switch token := q.next(); token {
	case ".":
		if q.accept("*") {
			return q.projection(q.chain(left, valuesOf), dotPower)
		}
		return q.chain(left, q.afterDot(dotPower))
	case "|":
		return q.chain(left, q.expression(pipePower))
	case "||", "&&":
		right := q.expression(power(token))
		return func(v value.Value) value.Value {
			if first := left(v); truth(first) == (token == "||") {
				return first
			}
			return right(v)
		}
	case "[":
		return q.chain(left, q.subscript())
	case "[]":
		return q.projection(q.chain(left, q.flatten), flattenPower)
	case "[?":
		condition := q.expression(0)
		q.expect("]")
		return q.projection(q.chain(left, q.filter(condition)), filterPower)
	default:
		right := q.expression(comparisonPower)
		return func(v value.Value) value.Value { return compare(token, left(v), right(v)) }
	}
}

func (q *query) afterDot(floor int) node {
	switch token := q.peek(); {
	case startsWithAny(token, letters+`"*`):
		return q.expression(floor)
	case q.accept("["):
		return q.selectList()
	case q.accept("{"):
		return q.selectDict()
	}
	return q.unexpected()
}

// projection reads what is to be applied to each item that source gives.
func (q *query) projection(source node, floor int) node {
	each := identity
	if token := q.peek(); token == "[" || token == "[?" {
		each = q.expression(floor)
	} else if q.accept(".") {
		each = q.afterDot(floor)
	}
	return q.chain(source, q.project(each))
}

// subscript reads an index, a slice or a star, and the closing bracket.
func (q *query) subscript() node {
	if q.accept("*") {
		q.expect("]")
		return q.projection(identity, starPower)
	}
	var bounds []value.Value
	for more := true; more && len(bounds) < 3; more = len(bounds) < 3 && q.accept(":") {
		var bound value.Value
		if number, err := strconv.ParseInt(q.peek(), 10, 64); err == nil {
			q.next()
			bound = value.Int(number)
		}
		bounds = append(bounds, bound)
	}
	if len(bounds) == 1 && bounds[0] == nil {
		return q.unexpected()
	}
	q.expect("]")
	if len(bounds) == 1 {
		return index(bounds[0])
	}
	return q.projection(q.slice(append(bounds, nil)), starPower)
}

func (q *query) expressions(closing string) []node {
	var nodes []node
	if closing == ")" && q.accept(closing) {
		return nil
	}
	for more := true; more; more = q.accept(",") {
		nodes = append(nodes, q.expression(0))
	}
	q.expect(closing)
	return nodes
}

func (q *query) selectList() node {
	nodes := q.expressions("]")
	return unlessNone(func(v value.Value) value.Value { return value.NewList(evaluate(nodes, v)...) })
}

func (q *query) selectDict() node {
	var names []string
	var nodes []node
	for more := true; more; more = q.accept(",") {
		names = append(names, q.name())
		q.expect(":")
		nodes = append(nodes, q.expression(0))
	}
	q.expect("}")
	return unlessNone(func(v value.Value) value.Value {
		selected := value.NewDict()
		for i, item := range evaluate(nodes, v) {
			selected.With(names[i], item)
		}
		return selected
	})
}
