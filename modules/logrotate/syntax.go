package logrotate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/py/shellwords"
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
	globals []directive
	blocks  []block
}

func startsScript(name string) bool {
	return slices.Contains([]string{"prerotate", "postrotate", "firstaction", "lastaction", "preremove"}, name)
}

// parse follows logrotate(8): a line that starts with a letter is a directive, and any other names logs.
// An error starts with its line's number.
func parse(lines []string) (outline, error) {
	var found outline
	var current *block
	opened := false
	for at := 0; at < len(lines); at++ {
		text := strings.TrimSpace(lines[at])
		switch {
		case text == "" || text[0] == '#':
		case text[0] == '}' && opened:
			current.end = at
			found.blocks = append(found.blocks, *current)
			current = nil
			opened = false
		case unicode.IsLetter(rune(text[0])) && (opened || current == nil):
			next, last, err := readDirective(lines, at)
			if err != nil {
				return outline{}, err
			}
			at = last
			if opened {
				current.directives = append(current.directives, next)
			} else {
				found.globals = append(found.globals, next)
			}
		case opened || text[0] == '}':
			return outline{}, fmt.Errorf("%d: expected a directive", at+1)
		default:
			if current == nil {
				current = &block{open: at}
			}
			var err error
			if opened, err = current.readLogs(text); err != nil {
				return outline{}, fmt.Errorf("%d: %w", at+1, err)
			}
		}
	}
	if current != nil {
		return outline{}, fmt.Errorf("%d: the block has no closing brace on a line of its own", current.open+1)
	}
	return found, nil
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

// readDirective also returns the directive's last line.
func readDirective(lines []string, at int) (directive, int, error) {
	text := strings.TrimSpace(lines[at])
	end := strings.IndexAny(text+" ", " \t=")
	argument := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text[end:]), "="))
	found := directive{name: text[:end], argument: argument, line: at}
	if !startsScript(found.name) {
		return found, at, nil
	}
	length := slices.IndexFunc(lines[at:], func(line string) bool { return strings.TrimSpace(line) == "endscript" })
	if length < 0 {
		return directive{}, 0, fmt.Errorf("%d: %s has no endscript", at+1, found.name)
	}
	found.argument = strings.TrimSpace(strings.Join(lines[at+1:at+length], "\n"))
	return found, at + length, nil
}
