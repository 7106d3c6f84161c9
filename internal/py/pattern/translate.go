package pattern

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Limits on a pattern.
const (
	MaxLength  = 1 << 20
	MaxNesting = 200
)

// translator rewrites Python's syntax as regexp2's, which is that of .NET. Names of groups are left
// out, because .NET numbers named groups last.
type translator struct {
	reader
	out   []byte
	flags Flags
	names []string
	open  []openGroup
	// atom is where the last thing that can be repeated starts in out, or noAtom.
	atom int
}

const noAtom = -1

type openGroup struct {
	start      int
	outerFlags Flags
}

func translate(source string, flags Flags) (translated string, groupNames []string, err error) {
	if len(source) > MaxLength {
		return "", nil, fmt.Errorf("it is longer than the limit of %d MiB", MaxLength>>20)
	}
	t := translator{reader: reader{source}, flags: flags, names: []string{""}, atom: noAtom}
	for t.rest != "" {
		if err := t.element(); err != nil {
			return "", nil, err
		}
	}
	if len(t.open) > 0 {
		return "", nil, errors.New("missing )")
	}
	return string(t.out), t.names, nil
}

func (t *translator) write(text string) { t.out = append(t.out, text...) }

func (t *translator) writeAtom(text string) {
	t.atom = len(t.out)
	t.write(text)
}

// writeCased writes an atom that IgnoreCase affects.
func (t *translator) writeCased(text string) {
	t.writeAtom(t.choose(IgnoreCase, "(?i:"+text+")", text))
}

func (t *translator) writeAnchor(text string) {
	t.atom = noAtom
	t.write(text)
}

func (t *translator) choose(flag Flags, with, without string) string {
	if t.flags&flag != 0 {
		return with
	}
	return without
}

func (t *translator) element() error {
	switch char := t.next(); {
	case t.flags&Verbose != 0 && strings.ContainsRune(" \t\n\r\v\f", char):
	case t.flags&Verbose != 0 && char == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case char == '\\':
		return t.escape()
	case char == '[':
		return t.class()
	case char == '(':
		return t.openGroup()
	case char == ')':
		return t.closeGroup()
	case char == '*', char == '+', char == '?':
		return t.repeat(string(char))
	case char == '{':
		return t.braces()
	case char == '.':
		t.writeAtom(t.choose(DotAll, "(?s:.)", "."))
	case char == '^', char == '$':
		t.writeAnchor(t.choose(Multiline, "(?m:"+string(char)+")", string(char)))
	case char == '|':
		t.writeAnchor("|")
	default:
		t.writeCased(literal(char))
	}
	return nil
}

func literal(char rune) string {
	if char > unicode.MaxASCII || isASCIILetter(char) || unicode.IsDigit(char) {
		return string(char)
	}
	return fmt.Sprintf(`\x%02x`, char)
}

func (t *translator) repeat(operator string) error {
	if t.atom == noAtom {
		return errors.New("nothing to repeat before " + operator)
	}
	t.write(operator)
	if t.accept("?") {
		t.write("?")
	} else if t.accept("+") {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	}
	t.atom = noAtom
	return nil
}

// braces reads a count such as {2,5}. Any other brace is text.
func (t *translator) braces() error {
	const longestCount = 10
	ahead := t.reader
	least, most := ahead.span(decimalDigits, longestCount), ""
	if ahead.accept(",") {
		most = "," + ahead.span(decimalDigits, longestCount)
	}
	if least+most == "" || !ahead.accept("}") {
		t.writeAtom(literal('{'))
		return nil
	}
	t.reader = ahead
	return t.repeat("{" + cmp.Or(least, "0") + most + "}")
}

func (t *translator) openGroup() error {
	if !t.accept("?") {
		t.names = append(t.names, "")
		return t.push("(")
	}
	for _, kind := range []string{":", "=", "!", "<=", "<!", ">"} {
		if t.accept(kind) {
			return t.push("(?" + kind)
		}
	}
	switch {
	case t.accept("#"):
		_, err := t.until(")")
		return err
	case t.accept("P<"):
		return t.namedGroup()
	case t.accept("P="):
		name, err := t.until(")")
		return cmp.Or(err, t.backreference(name))
	case t.accept("("):
		name, err := t.until(")")
		number, unknown := groupNumber(name, t.names)
		return cmp.Or(err, unknown, t.push(fmt.Sprintf("(?(%d)", number)))
	}
	return t.inlineFlags()
}

func (t *translator) push(opening string) error {
	if len(t.open) == MaxNesting {
		return fmt.Errorf("groups are nested deeper than the limit of %d", MaxNesting)
	}
	t.open = append(t.open, openGroup{start: len(t.out), outerFlags: t.flags})
	t.writeAnchor(opening)
	return nil
}

func (t *translator) closeGroup() error {
	if len(t.open) == 0 {
		return errors.New("unbalanced )")
	}
	group := t.open[len(t.open)-1]
	t.open, t.atom, t.flags = t.open[:len(t.open)-1], group.start, group.outerFlags
	t.write(")")
	return nil
}

func (t *translator) namedGroup() error {
	name, err := t.until(">")
	foreign := func(char rune) bool { return char != '_' && !unicode.IsLetter(char) && !unicode.IsDigit(char) }
	switch {
	case err != nil:
		return err
	case name == "" || unicode.IsDigit(rune(name[0])) || strings.ContainsFunc(name, foreign):
		return fmt.Errorf("bad group name %q", name)
	case slices.Contains(t.names, name):
		return fmt.Errorf("the group name %q is used twice", name)
	}
	t.names = append(t.names, name)
	return t.push("(")
}

func (t *translator) backreference(name string) error {
	number, err := groupNumber(name, t.names)
	t.writeCased(fmt.Sprintf(`\k<%d>`, number))
	return err
}

func (t *translator) inlineFlags() error {
	before := t.rest
	on, off := t.flagLetters(), Flags(0)
	if t.accept("-") {
		off = t.flagLetters()
	}
	switch {
	case on|off != 0 && t.accept(":"):
		if err := t.push("(?:"); err != nil {
			return err
		}
	case on == 0 || off != 0 || !t.accept(")"):
		return fmt.Errorf("unknown extension (?%.2s", before)
	case len(t.out) > 0:
		return errors.New("global flags must stand at the start")
	}
	if on&Unicode != 0 {
		off |= ASCII
	}
	t.flags = (t.flags | on) &^ off
	return nil
}

func (t *translator) flagLetters() Flags {
	var flags Flags
	for _, letter := range t.span("aimsux", len(t.rest)) {
		flag, _ := FlagNamed(string(letter))
		flags |= flag
	}
	return flags
}

func (t *translator) escape() error {
	const word = "[0-9A-Za-z_]"
	const boundary = "(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + ")"
	if char, ok := t.octal(false); ok {
		t.writeCased(literal(char))
		return nil
	}
	if number := t.span(decimalDigits, 2); number != "" {
		return t.backreference(number)
	}
	switch {
	case t.accept("A"):
		t.writeAnchor(`\A`)
	case t.accept("Z"):
		t.writeAnchor(`\z`)
	case t.accept("b"):
		t.writeAnchor(t.choose(ASCII, "(?:"+boundary+")", `\b`))
	case t.accept("B"):
		t.writeAnchor(t.choose(ASCII, "(?!"+boundary+")", `\B`) + `(?!\A\z)`)
	case t.atCategory():
		if letter := t.next(); unicode.IsUpper(letter) {
			t.writeAtom("[^" + t.category(unicode.ToLower(letter)) + "]")
		} else {
			t.writeAtom("[" + t.category(letter) + "]")
		}
	default:
		char, err := t.escapedChar()
		t.writeCased(literal(char))
		return err
	}
	return nil
}

func (t *translator) atCategory() bool {
	return t.rest != "" && strings.IndexByte("dDsSwW", t.rest[0]) >= 0
}

// category returns the members of an escape such as \d, to be put in a class.
func (t *translator) category(letter rune) string {
	const beyond = "-\U0010ffff"
	switch letter {
	case 'd':
		return t.choose(ASCII, `0-9`, `\d`)
	case 'D':
		return t.choose(ASCII, `\x00-\x2f\x3a`+beyond, `\D`)
	case 's':
		return t.choose(ASCII, `\x09-\x0d\x20`, `\s\x1c-\x1f`)
	case 'S':
		return t.choose(ASCII, `\x00-\x08\x0e-\x1f\x21`+beyond, `\S`)
	case 'w':
		return t.choose(ASCII, `0-9A-Za-z_`, `\p{L}\p{N}_`)
	}
	return t.choose(ASCII, `\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b`+beyond, `\W`)
}

// escapedChar reads what follows a backslash as one character.
func (t *translator) escapedChar() (rune, error) {
	if t.rest == "" {
		return 0, errors.New("it ends in a backslash")
	}
	if char, ok := t.octal(true); ok {
		return char, nil
	}
	switch char := t.next(); {
	case char == 'x', char == 'u', char == 'U':
		width := 2 << strings.IndexRune("xuU", char)
		digits := t.span(hexDigits, width)
		code, _ := strconv.ParseUint(digits, 16, 32)
		if len(digits) != width || code > unicode.MaxRune {
			return 0, fmt.Errorf(`bad escape \%c%s`, char, digits)
		}
		return rune(code), nil
	case char == 'N':
		return 0, errors.New(`\N{name} is not supported; write the character itself`)
	case controlChar(char) != 0:
		return controlChar(char), nil
	case isASCIILetter(char), char == '8', char == '9':
		return 0, fmt.Errorf(`bad escape \%c`, char)
	default:
		return char, nil
	}
}

func (t *translator) class() error {
	class := []byte{'['}
	if t.accept("^") {
		class = append(class, '^')
	}
	for first := true; first || !t.accept("]"); first = false {
		member, low, err := t.classMember()
		if err != nil {
			return err
		}
		class = append(class, member...)
		if strings.HasPrefix(t.rest, "-]") || !t.accept("-") {
			continue
		}
		member, high, err := t.classMember()
		if err != nil {
			return err
		}
		if low < 0 || high < low {
			return errors.New("bad character range")
		}
		class = append(append(class, '-'), member...)
	}
	t.writeCased(string(class) + "]")
	return nil
}

// classMember returns the translation of one member, and its character, which is -1 for a category.
func (t *translator) classMember() (member string, char rune, err error) {
	switch {
	case t.rest == "":
		return "", 0, errors.New("missing ]")
	case !t.accept(`\`):
		char = t.next()
	case t.atCategory():
		return t.category(t.next()), -1, nil
	default:
		char, err = t.escapedChar()
	}
	return literal(char), char, err
}
