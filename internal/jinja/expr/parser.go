package expr

import (
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Expr is a compiled expression. It never changes, so many goroutines may run it at once.
type Expr func(*Scope) (value.Value, error)

// Parser compiles the expressions of one template, a tag at a time. It keeps its first fault, and
// after that sees only the end of the tag, so callers check Err once.
type Parser struct {
	// Guarded is true under an if, where an unknown filter or test is a fault only if it is reached.
	Guarded bool
	// Mentions counts how often each of the names that Jinja defines on demand has been read.
	Mentions Mentions
	// OnRead must be set. It is told of each variable that is read.
	OnRead func(name string)
	// Assigned lists the variables that the tag at hand assigns.
	Assigned []value.Value
	// Newline stands for a line break inside a string literal.
	Newline string
	// Needs lists the filters and tests that must exist.
	Needs []Need

	source     *diag.Source
	text       string
	tokens     []token
	next       int
	tokenCount int
	depth      int
	err        error
	// unreadable is a fault that cut the tag short. It waits for the parser to get there, since a tag
	// that lacks its end swallows the text after it, and goes wrong long before.
	unreadable error
	// lastCall ends where the token at lastCallEnd starts.
	lastCall    *Call
	lastCallEnd int
}

// Mentions counts uses of the variables that a loop or a macro has only if its body names them.
type Mentions struct{ Loop, Caller, Varargs, Kwargs int }

// NewParser returns a parser of text, which is that of source with plain line endings.
func NewParser(source *diag.Source, text string) *Parser {
	return &Parser{source: source, text: text, Newline: "\n", tokens: make([]token, 1, 16)}
}

// Err returns the first fault.
func (p *Parser) Err() error { return p.err }

// Fail records a fault, unless there is one already.
func (p *Parser) Fail(err error) {
	if p.unreadable != nil && p.AtEnd() {
		err = p.unreadable
	}
	if p.err == nil {
		p.err = err
	}
}

// FailAt records a fault on a line.
func (p *Parser) FailAt(line int, format string, operands ...any) {
	p.Fail(diag.Errorf(p.source.At(line), format, operands...))
}

// Failf records a fault at the next token.
func (p *Parser) Failf(format string, operands ...any) { p.FailAt(p.peek().line, format, operands...) }

// Pos returns the position of the next token.
func (p *Parser) Pos() diag.Pos { return p.posOf(p.peek()) }

// maxColumn keeps a template that is one long line from costing its square.
const maxColumn = 1000

func (p *Parser) posOf(at token) diag.Pos {
	before := p.text[max(at.offset-maxColumn, 0):at.offset]
	start := strings.LastIndexByte(before, '\n') + 1
	if at.line == 0 || start == 0 && at.offset > maxColumn {
		return p.source.At(at.line)
	}
	return p.source.AtColumn(at.line, utf8.RuneCountInString(before[start:])+1)
}

func (p *Parser) peek() token { return p.ahead(0) }

func (p *Parser) ahead(distance int) token {
	if p.err != nil {
		return token{}
	}
	return p.tokens[min(p.next+distance, len(p.tokens)-1)]
}

func (p *Parser) take() token {
	taken := p.peek()
	if taken.kind != endToken {
		p.next++
	}
	return taken
}

// since returns what was written from offset up to the next token.
func (p *Parser) since(offset int) string {
	if p.err != nil {
		return ""
	}
	last := p.tokens[p.next-1]
	return p.text[offset : last.offset+len(last.text)]
}

// AtEnd reports whether the tag has no more tokens.
func (p *Parser) AtEnd() bool { return p.peek().kind == endToken }

// At reports whether the next tokens are these words or operators.
func (p *Parser) At(words ...string) bool {
	for i, word := range words {
		if p.ahead(i).text != word {
			return false
		}
	}
	return true
}

// Accept skips the words or operators if they come next.
func (p *Parser) Accept(words ...string) bool {
	found := p.At(words...)
	if found {
		p.next += len(words)
	}
	return found
}

// Expect skips a word or operator that must come next.
func (p *Parser) Expect(word string) {
	if !p.Accept(word) {
		p.failExpected("'" + word + "'")
	}
}

// ExpectEnd fails if the tag has more tokens.
func (p *Parser) ExpectEnd() {
	if !p.AtEnd() || p.unreadable != nil {
		p.failExpected("the end of the tag")
	}
}

func (p *Parser) failExpected(what string) {
	switch found := p.peek(); found.kind {
	case endToken:
		p.Failf("expected %s, but the tag ends", what)
	case stringToken:
		p.Failf("expected %s, but found a string", what)
	default:
		p.Failf("expected %s, but found '%s'", what, found.text)
	}
}

// Name reads a name.
func (p *Parser) Name() string {
	if p.peek().kind != nameToken {
		p.failExpected("a name")
	}
	return p.take().text
}

// Each calls item for the members of a list with commas, up to and including the closing bracket.
func (p *Parser) Each(closing string, item func()) {
	for !p.AtEnd() && !p.At(closing) {
		item()
		if !p.Accept(",") {
			break
		}
	}
	p.Expect(closing)
}

// Descend counts a level of nesting, and returns the depth to give to Ascend.
func (p *Parser) Descend() int {
	p.depth++
	if p.depth > MaxNesting {
		p.Failf("the template is nested deeper than the limit of %d levels", MaxNesting)
	}
	return p.depth - 1
}

// Ascend leaves the levels that were entered since Descend returned depth.
func (p *Parser) Ascend(depth int) { p.depth = depth }

// Expression reads one expression.
func (p *Parser) Expression() Expr {
	defer p.Ascend(p.Descend())
	needs := len(p.Needs)
	result := p.Operand()
	for p.Accept("if") {
		p.Descend()
		result = p.conditional(result)
		p.Needs = p.Needs[:needs]
	}
	return result
}

func (p *Parser) conditional(then Expr) Expr {
	pos := p.Pos()
	holds := Condition(pos, p.Operand())
	// Jinja lets this one undefined value print as nothing, however strict it is otherwise.
	otherwise := constant(&Undefined{Explain: func() error {
		return diag.Errorf(pos, "the value is undefined: the condition is false and there is no else")
	}})
	if p.Accept("else") {
		otherwise = p.Expression()
	}
	return func(s *Scope) (value.Value, error) {
		switch truth, err := holds(s); {
		case err != nil:
			return nil, err
		case truth:
			return then(s)
		}
		return otherwise(s)
	}
}

// Condition returns the truth of an expression that is written at pos.
func Condition(pos diag.Pos, test Expr) func(*Scope) (bool, error) {
	return func(s *Scope) (bool, error) {
		result, err := test(s)
		if err != nil {
			return false, err
		}
		return s.Truth(pos, result)
	}
}

// Tuple reads one member, or several with commas as a tuple. The member is Expression or Operand.
func (p *Parser) Tuple(member func() Expr) Expr {
	first := member()
	if !p.At(",") {
		return first
	}
	members := []Expr{first}
	for p.Accept(",") && !p.AtEnd() && !p.At(")") {
		members = append(members, member())
	}
	return tupleOf(members)
}

func constant(fixed value.Value) Expr {
	return func(*Scope) (value.Value, error) { return fixed, nil }
}
