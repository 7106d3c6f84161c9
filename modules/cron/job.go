package cron

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gosalt/modules/kit/sysconf"
)

// Schedule holds the five fields of a job's time.
type Schedule struct {
	Minute   string `salt:"minute" doc:"The minute, as cron writes it. random, or a range such as 0:30, picks one and keeps it."`
	Hour     string `salt:"hour" doc:"The hour, likewise."`
	DayMonth string `salt:"daymonth" doc:"The day of the month, likewise."`
	Month    string `salt:"month" doc:"The month, likewise."`
	DayWeek  string `salt:"dayweek" doc:"The day of the week, likewise; 0 is Sunday."`
}

func (s Schedule) fields() [5]string {
	return [5]string{s.Minute, s.Hour, s.DayMonth, s.Month, s.DayWeek}
}

func fieldNames() [5]string { return [5]string{"minute", "hour", "daymonth", "month", "dayweek"} }

// Job is a job as it should be.
type Job struct {
	Schedule
	// Special is a keyword such as @reboot, in place of the Schedule.
	Special, Command, Identifier string
	// Comment is nil to keep the comment that is there.
	Comment  *string
	Disabled bool
}

// placed is a managed job, whose comments start at line first and which stands on line last.
type placed struct {
	*entry
	identifier  string
	first, last int
}

func (c Crontab) jobs() iter.Seq[placed] {
	return func(yield func(placed) bool) {
		var job placed
		for i, e := range c.managed() {
			switch e.kind {
			case commentLine:
				job.identifier = cmp.Or(e.name, job.identifier)
				continue
			case timedLine, specialLine:
				job.entry = e
				job.last = i
				if !yield(job) {
					return
				}
			}
			job = placed{first: i + 1}
		}
	}
}

// is matches by identifier. A job without one is known by its command.
func (p placed) is(job *Job) bool {
	if p.identifier == "" {
		return p.text == job.Command
	}
	return p.identifier == job.Identifier
}

func (c Crontab) comment(job placed) string {
	var lines []string
	for _, line := range c.Lines[job.first:job.last] {
		lines = append(lines, line.Entry.text)
	}
	return strings.Join(lines, "\n")
}

// find prefers a job that has the identifier to one that only has the command.
func (c Crontab) find(job Job) (placed, bool) {
	best := placed{entry: &entry{}}
	found := false
	for other := range c.jobs() {
		if other.is(&job) && (!found || best.identifier != job.Identifier && other.identifier == job.Identifier) {
			best = other
			found = true
		}
	}
	return best, found
}

// SetJob adds a job, or replaces the one that it matches. That keeps its place, and so its variables.
func (c Crontab) SetJob(job Job) (Outcome, error) {
	job.Command = strings.TrimSpace(job.Command)
	old, found := c.find(job)
	if job.Comment == nil {
		job.Comment = new(c.comment(old))
	}
	lines, err := job.lines(old.times)
	if err != nil {
		return "", err
	}
	if !found {
		c.insert(parseEntry(lines[len(lines)-1]).kind, lines...)
		return New, nil
	}
	same := func(line *sysconf.Line[entry], text string) bool { return line.Entry == parseEntry(text) }
	if slices.EqualFunc(c.Lines[old.first:old.last+1], lines, same) {
		return Present, nil
	}
	c.Splice(old.first, old.last+1, lines...)
	return Updated, nil
}

// lines writes the job. A random field keeps its old time.
func (j Job) lines(old [5]string) (lines []string, err error) {
	if err := sysconf.OneLine("a job's command or identifier", j.Command, j.Identifier); err != nil {
		return nil, err
	}
	when := []string{j.Special}
	if j.Special == "" {
		when, err = j.times(old)
		if err != nil {
			return nil, err
		}
	}
	line := strings.Join(when, " ") + " " + j.Command
	if k := parseEntry(line).kind; k < timedLine || (k == specialLine) != (j.Special != "") {
		return nil, fmt.Errorf("a job needs a command, and five times or a special such as @reboot; %q is neither", strings.Join(when, " "))
	}
	if j.Disabled {
		line = disabledTag + line
	}
	heading := strings.TrimSpace(*j.Comment)
	if j.Identifier != "" {
		heading = strings.TrimLeft(heading+" "+identifierTag+":"+j.Identifier, " ")
	}
	for text := range strings.Lines(heading) {
		lines = append(lines, "# "+strings.TrimRight(text, "\r\n"))
	}
	return append(lines, line), sysconf.OneWord("a job's time", when...)
}

func (s Schedule) times(old [5]string) ([]string, error) {
	times := s.fields()
	for i, f := range timeFields() {
		var err error
		times[i], err = f.settle(cmp.Or(strings.ToLower(times[i]), "*"), old[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fieldNames()[i], err)
		}
	}
	return times[:], nil
}

// settle picks a time for random or a range such as 0:30, unless the old one will do.
func (f field) settle(text, old string) (string, error) {
	if text == "random" {
		if old != "" && old != "*" {
			return old, nil
		}
		return pick(f.low, f.high-f.spare), nil
	}
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		return text, nil
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil || !f.holds(from) || !f.holds(to) {
		return "", fmt.Errorf("%q is not a range within %d:%d", text, f.low, f.high)
	}
	low := min(first, last)
	high := max(first, last)
	if kept, err := strconv.Atoi(old); err == nil && low <= kept && kept <= high {
		return old, nil
	}
	return pick(low, high), nil
}

func pick(low, high int) string { return strconv.Itoa(low + rand.N(high-low+1)) }

// RemoveJob removes the jobs that match, and that have those times that job gives.
func (c Crontab) RemoveJob(job Job) Outcome {
	job.Command = strings.TrimSpace(job.Command)
	var doomed []placed
	for other := range c.jobs() {
		if other.is(&job) && other.runsAt(job) {
			doomed = append(doomed, other)
		}
	}
	for _, other := range slices.Backward(doomed) {
		c.Splice(other.first, other.last+1)
	}
	if doomed == nil {
		return Absent
	}
	return Removed
}

func (p placed) runsAt(job Job) bool {
	for i, text := range job.fields() {
		if text != "" && text != p.times[i] && (text != "random" || p.times[i] == "*") {
			return false
		}
	}
	return job.Special == "" || job.Special == p.name
}
