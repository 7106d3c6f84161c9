package cron

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gosalt/modules/kit/sysconf"
)

// checked makes an edit, and refuses the new lines that crontab would, so that a preview fails as the run does.
func (c Crontab) checked(edit func(Crontab) error) error {
	before := c.Lines
	if err := edit(c); err != nil || !c.Edited() {
		return err
	}
	same := 0
	for same < min(len(before), len(c.Lines)) && before[same] == c.Lines[same] {
		same++
	}
	accepted := map[string]bool{}
	for _, line := range before[same:] {
		accepted[line.Text] = true
	}
	check := checker{debian: c.debian}
	for _, line := range c.Lines[same:] {
		if accepted[line.Text] {
			continue
		}
		if err := check.line(line.Text); err != nil {
			return fmt.Errorf("crontab would refuse the table of %s: %w", c.user.Name, err)
		}
	}
	return nil
}

// field is one of a job's five times.
type field struct {
	label     string
	low, high int
	// spare counts the last values that random leaves out: days that some months lack, and the second Sunday.
	spare int
	names []string
}

func timeFields() [5]field {
	return [5]field{
		{label: "minute", high: 59},
		{label: "hour", high: 23},
		{label: "day-of-month", low: 1, high: 31, spare: 3},
		{label: "month", low: 1, high: 12, names: strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")},
		{label: "day-of-week", high: 7, spare: 1, names: strings.Fields("sun mon tue wed thu fri sat")},
	}
}

func (f field) holds(word string) bool {
	number, err := strconv.Atoi(word)
	if err != nil {
		return slices.Contains(f.names, strings.ToLower(word))
	}
	return f.low <= number && number <= f.high
}

// checker's errors quote no command and no value, which may be secret.
type checker struct{ debian bool }

var (
	// spanPattern splits an item of a list into its first and last value, its step, and what follows.
	spanPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\*|([[:alnum:]]+)(-[[:alnum:]]*)?)(/[[:alnum:]]*)?(.*)$`)
	})
	variablePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s=]+)\s*=\s*(.*)$`)
	})
)

func (c checker) line(line string) error {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return nil
	}
	if assigned := variablePattern().FindStringSubmatch(line); assigned != nil {
		return c.value(assigned[1], assigned[2])
	}
	if !c.debian {
		line = strings.TrimPrefix(line, "-") // cronie does not log such a job
	}
	command, err := c.schedule(line)
	const longestCommand = 998
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(command, "*"):
		return errors.New("bad command: it starts with *, like a sixth time")
	case c.debian && len(command) > longestCommand:
		return fmt.Errorf("command too long: cron takes %d bytes", longestCommand)
	}
	return nil
}

func (c checker) value(name, text string) error {
	if text == "" && c.debian {
		return fmt.Errorf(`bad variable %s: an empty value is written ""`, name)
	}
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return nil
	}
	if _, rest, closed := strings.Cut(text[1:], text[:1]); !closed || rest != "" {
		return fmt.Errorf("bad variable %s: a value that starts with a quote must end where the quote closes", name)
	}
	return nil
}

// schedule returns what follows the times.
func (c checker) schedule(line string) (string, error) {
	if strings.HasPrefix(line, "@") {
		const keywords = "@reboot @yearly @annually @monthly @weekly @daily @midnight @hourly"
		keyword, command := sysconf.CutWord(line)
		if !slices.Contains(strings.Fields(keywords), keyword) {
			return "", fmt.Errorf("bad time specifier %q: cron knows %s", keyword, keywords)
		}
		return command, nil
	}
	for _, f := range timeFields() {
		var word string
		word, line = sysconf.CutWord(line)
		if !c.list(f, word) {
			return "", fmt.Errorf("bad %s %q: expected *, or values and ranges from %d to %d", f.label, word, f.low, f.high)
		}
	}
	return line, nil
}

func (c checker) list(f field, word string) bool {
	if !c.debian && strings.Contains(word, "~") {
		return true // cronie's own random range
	}
	for item := range strings.SplitSeq(word, ",") {
		parts := spanPattern().FindStringSubmatch(item)
		if parts == nil {
			return false
		}
		first := parts[1]
		last, ranged := strings.CutPrefix(parts[2], "-")
		digits, stepped := strings.CutPrefix(parts[3], "/")
		step, _ := strconv.Atoi(digits)
		switch {
		case first != "" && !f.holds(first), ranged && !f.holds(last):
			return false
		case stepped && (step == 0 || first != "" && !ranged):
			return false
		case parts[4] != "":
			return true // cron skips the rest of the word
		}
	}
	return true
}
