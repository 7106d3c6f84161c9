package logrotate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/py/shellwords"
	"gosalt/modules/kit/sysconf"
)

// directive is a line such as "rotate 4". One that starts a script has the script as its argument.
type directive struct {
	name, argument string
	// line counts from zero.
	line int
}

// block holds the directives for some logs. open is the line of its first log, and end that of its closing brace.
type block struct {
	logs       []string
	directives []directive
	open, end  int
}

// outline is what one file says.
type outline struct {
	// lines have one statement each.
	lines   []string
	globals []directive
	blocks  []block
}

func startsScript(name string) bool {
	return slices.Contains([]string{"prerotate", "postrotate", "firstaction", "lastaction", "preremove"}, name)
}

// isSwitch reports whether a directive takes no argument. Later releases let monthly take a day.
func isSwitch(name string) bool {
	const switches = `allowhardlink compress copy copytruncate daily dateext datehourago dateyesterday delaycompress
		hourly ifempty ignoreduplicates mailfirst maillast missingok renamecopy sharedscripts shred yearly`
	return strings.HasPrefix(name, "no") || slices.Contains(strings.Fields(switches), name)
}

// cutStatement splits "/a { daily }" after its first statement. logrotate reads on after an opening brace and after
// a switch, while an argument takes all the rest of its line.
func cutStatement(line string) (first, rest string) {
	word, rest := sysconf.CutWord(line)
	switch {
	case isSwitch(word), word == "monthly" && strings.IndexAny(rest, "0123456789=") != 0:
		first = indentOf(line) + word
	case strings.IndexAny(word, `/~"'{`) == 0 && strings.Contains(line, "{"):
		first, rest, _ = strings.Cut(line, "{")
		first += "{"
	default:
		return line, ""
	}
	rest = strings.TrimSpace(rest)
	switch {
	case rest == "" || rest[0] == '#':
		return line, ""
	case rest[0] == '}':
		return first, rest
	}
	return first, cmp.Or(indentOf(line), "    ") + rest
}

// parser is part of the way through a file.
type parser struct {
	outline
	current *block
	opened  bool
}

// parse follows logrotate(8): a statement that starts with a letter is a directive, and any other names logs.
// An error starts with its line's number.
func parse(lines []string) (outline, error) {
	var p parser
	blockStart := 0
	for at := 0; at < len(lines); at++ {
		if p.current == nil {
			blockStart = at
		}
		for rest := lines[at]; ; {
			var first string
			first, rest = cutStatement(rest)
			taken, err := p.read(first, lines[at+1:])
			if err != nil {
				return outline{}, fmt.Errorf("%d: %w", at+1, err)
			}
			at += taken
			if rest == "" {
				break
			}
		}
	}
	if p.current != nil {
		return outline{}, fmt.Errorf("%d: the block has no closing brace", blockStart+1)
	}
	return p.outline, nil
}

// read adds a statement, and returns how many of the following lines belong to it.
func (p *parser) read(statement string, following []string) (taken int, err error) {
	at := len(p.lines)
	p.lines = append(p.lines, statement)
	text := strings.TrimSpace(statement)
	switch {
	case text == "" || text[0] == '#':
	case text[0] == '}' && p.opened:
		p.current.end = at
		p.blocks = append(p.blocks, *p.current)
		p.current = nil
		p.opened = false
	case unicode.IsLetter(rune(text[0])) && (p.opened || p.current == nil):
		var next directive
		next, taken, err = readDirective(text, following)
		next.line = at
		p.lines = append(p.lines, following[:taken]...)
		if p.opened {
			p.current.directives = append(p.current.directives, next)
		} else {
			p.globals = append(p.globals, next)
		}
	case p.opened || text[0] == '}':
		err = errors.New("expected a directive")
	default:
		p.current = cmp.Or(p.current, &block{open: at})
		p.opened, err = p.current.readLogs(text)
	}
	return taken, err
}

func (b *block) readLogs(text string) (opened bool, err error) {
	names, rest, opened := strings.Cut(text, "{")
	rest = strings.TrimSpace(rest)
	if rest != "" && rest[0] != '#' {
		return false, errors.New("a block's directives must have lines of their own")
	}
	logs, err := shellwords.Split(names)
	b.logs = append(b.logs, logs...)
	return opened, err
}

// readDirective also returns how many of the following lines its script takes.
func readDirective(text string, following []string) (directive, int, error) {
	end := strings.IndexAny(text+" ", " \t=")
	argument := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text[end:]), "="))
	found := directive{name: text[:end], argument: argument}
	if isSwitch(found.name) {
		found.argument = "" // it can only be a comment
	}
	if !startsScript(found.name) {
		return found, 0, nil
	}
	length := slices.IndexFunc(following, func(line string) bool { return strings.TrimSpace(line) == "endscript" })
	if length < 0 {
		return directive{}, 0, fmt.Errorf("%s has no endscript", found.name)
	}
	found.argument = strings.TrimSpace(strings.Join(following[:length], "\n"))
	return found, length + 1, nil
}
