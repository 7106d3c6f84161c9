package cron

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"gosalt/modules/kit/sysconf"
)

const (
	marker        = "# Lines below here are managed by Salt, do not edit"
	identifierTag = "SALT_CRON_IDENTIFIER"
	disabledTag   = "#DISABLED#"
)

type kind uint8

// The managed lines are sorted in the order of the kinds from markerLine on.
const (
	otherLine kind = iota
	commentLine
	markerLine
	variableLine
	timedLine
	specialLine
)

type entry struct {
	kind kind
	// name and text are a variable and its value, an identifier and a comment, or a keyword and a command.
	name, text string
	times      [5]string
	disabled   bool
}

func parseEntry(line string) (e entry) {
	if line == marker {
		return entry{kind: markerLine}
	}
	line, e.disabled = strings.CutPrefix(strings.TrimLeft(line, " \t"), disabledTag)
	name, text, assigns := strings.Cut(line, "=")
	switch name = strings.TrimSpace(name); {
	case strings.HasPrefix(line, "#"):
		comment, identifier, _ := strings.Cut(strings.TrimLeft(line, "# "), identifierTag+":")
		return entry{kind: commentLine, name: identifier, text: strings.TrimSpace(comment)}
	case strings.HasPrefix(line, "@"):
		e.kind = specialLine
		e.name, e.text = sysconf.CutWord(line)
	case assigns && !e.disabled && !strings.ContainsAny(name, " \t"):
		return entry{kind: variableLine, name: name, text: strings.TrimSpace(text)}
	default:
		e.kind, e.text = timedLine, line
		for i := range e.times {
			e.times[i], e.text = sysconf.CutWord(e.text)
		}
	}
	e.text = strings.TrimSpace(e.text)
	if e.text == "" {
		return entry{}
	}
	return e
}

// managed yields the entries below the marker, with their line numbers.
func (c Crontab) managed() iter.Seq2[int, *entry] {
	return func(yield func(int, *entry) bool) {
		below := false
		for i, line := range c.Lines {
			below = below || line.Entry.kind == markerLine
			if below && !yield(i, &line.Entry) {
				return
			}
		}
	}
}

// ownEnd returns the line at which another tool's part starts: the first variable that follows a job, and that
// no job with an identifier follows. A job below would run with that tool's variables.
func (c Crontab) ownEnd() int {
	end := len(c.Lines)
	afterJob := false
	for i, e := range c.managed() {
		switch {
		case e.kind >= timedLine:
			afterJob = true
		case e.kind == commentLine && e.name != "":
			end = len(c.Lines)
		case e.kind == variableLine && afterJob:
			end = min(end, i)
		}
	}
	return end
}

// insert adds a job after the last of its kind, and a variable before all jobs.
func (c Crontab) insert(k kind, lines ...string) {
	if c.Index(func(e *entry) bool { return e.kind == markerLine }) < 0 {
		c.Append(marker)
	}
	end := c.ownEnd()
	place := 0
	for i, e := range c.managed() {
		if i >= end || k == variableLine && e.kind >= timedLine {
			break
		}
		if markerLine <= e.kind && e.kind <= k {
			place = i + 1
		}
	}
	c.Splice(place, place, lines...)
}

// Outcome is Salt's word for what an edit did.
type Outcome string

const (
	Present Outcome = "present"
	New     Outcome = "new"
	Updated Outcome = "updated"
	Absent  Outcome = "absent"
	Removed Outcome = "removed"
)

// SetVariable sets a variable for the managed jobs.
func (c Crontab) SetVariable(name, text string) (Outcome, error) {
	if strings.Contains(name, "=") || strings.HasPrefix(name, "@") {
		return "", fmt.Errorf("%q is not the name of a variable", name)
	}
	if err := cmp.Or(sysconf.OneWord("a variable's name", name), sysconf.OneLine("a variable", text)); err != nil {
		return "", err
	}
	text = cmp.Or(strings.TrimSpace(text), `""`)
	end := c.ownEnd()
	outcome := New
	var differing []int
	for i, e := range c.managed() {
		if i >= end || e.kind != variableLine || e.name != name {
			continue
		}
		outcome = Present
		if e.text != text {
			differing = append(differing, i)
		}
	}
	for _, i := range differing {
		c.Splice(i, i+1, name+"="+text)
		outcome = Updated
	}
	if outcome == New {
		c.insert(variableLine, name+"="+text)
	}
	return outcome, nil
}

// RemoveVariable removes a managed variable.
func (c Crontab) RemoveVariable(name string) Outcome {
	doomed := map[*entry]bool{}
	for _, e := range c.managed() {
		if e.kind == variableLine && e.name == name {
			doomed[e] = true
		}
	}
	if len(doomed) == 0 {
		return Absent
	}
	c.Delete(func(e *entry) bool { return doomed[e] })
	return Removed
}
