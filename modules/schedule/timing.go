package schedule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// firstRun is how soon an interval job first runs. Salt runs it at once, which would meet the run that made it.
const firstRun = 5 * time.Minute

// Timing says when a job runs.
type Timing struct {
	Seconds    int      `salt:"seconds" doc:"Seconds between two runs, added to minutes, hours and days."`
	Minutes    int      `salt:"minutes" doc:"Minutes between two runs."`
	Hours      int      `salt:"hours" doc:"Hours between two runs."`
	Days       int      `salt:"days" doc:"Days between two runs."`
	When       []string `salt:"when" doc:"Times to run at, such as 5:00pm, Monday 17:00 or 2030-01-31 08:00."`
	Cron       string   `salt:"cron" doc:"The five fields of a crontab line."`
	Once       string   `salt:"once" doc:"The one time to run at, such as 2030-01-31T08:00:00."`
	Splay      Splay    `salt:"splay" doc:"The most seconds to wait at random before a run, or a mapping of start and end."`
	RunOnStart *bool    `salt:"run_on_start" doc:"Also run five minutes after the timer or the machine starts; by default only a job with an interval does."`

	_ args.Unsupported `salt:"once_fmt|range|after|until|skip_during_range|run_after_skip_range"`
}

// Splay is a random wait, in seconds.
type Splay struct {
	Start int `salt:"start"`
	End   int `salt:"end"`
}

func (s *Splay) DecodeArg(given value.Value) error {
	if bounds, ok := given.(*value.Dict); ok {
		return args.Bind(s, value.Args{Keywords: bounds})
	}
	return args.Decode(&s.End, given)
}

func (t Timing) interval() time.Duration {
	return time.Duration(((t.Days*24+t.Hours)*60+t.Minutes)*60+t.Seconds) * time.Second
}

// settings returns the lines of the timer's section.
func (t Timing) settings() ([]string, error) {
	lines, err := t.calendar()
	if err != nil {
		return nil, err
	}
	interval := t.interval()
	start := interval > 0
	if t.RunOnStart != nil {
		start = *t.RunOnStart
	}
	switch {
	case min(t.Seconds, t.Minutes, t.Hours, t.Days, t.Splay.Start, t.Splay.End-t.Splay.Start) < 0:
		return nil, errors.New("an interval or a splay is negative")
	case interval > 0 && len(lines) > 0:
		return nil, errors.New("a job takes an interval, or when, cron or once, but not both")
	case interval > 0 && start:
		lines = []string{span("OnActiveSec", min(interval, firstRun)), span("OnUnitActiveSec", interval)}
	case interval > 0:
		lines = []string{span("OnActiveSec", interval), span("OnUnitActiveSec", interval)}
	case start:
		lines = append(lines, span("OnActiveSec", firstRun))
	case len(lines) == 0:
		return nil, errors.New("a job needs seconds, minutes, hours, days, when, cron or once")
	}
	if t.Splay.End > t.Splay.Start {
		lines = append(lines, span("RandomizedDelaySec", time.Duration(t.Splay.End-t.Splay.Start)*time.Second))
	}
	// By default systemd may be a minute late.
	return append(lines, "AccuracySec=1"), nil
}

func span(setting string, length time.Duration) string {
	return fmt.Sprintf("%s=%d", setting, length/time.Second)
}

func (t Timing) calendar() ([]string, error) {
	var lines []string
	for _, text := range append([]string{t.Once}, t.When...) {
		if text == "" {
			continue
		}
		event, err := fromWords(text)
		if err != nil {
			return nil, err
		}
		lines = append(lines, "OnCalendar="+event)
	}
	if t.Cron == "" {
		return lines, nil
	}
	events, err := fromCron(t.Cron)
	if err != nil {
		return nil, fmt.Errorf("cron: %w", err)
	}
	for _, event := range events {
		lines = append(lines, "OnCalendar="+event)
	}
	return lines, nil
}

// fromWords makes a calendar event of a time of day, with a weekday or a date before it.
func fromWords(text string) (string, error) {
	day := "*-*-*"
	clock := strings.ToLower(strings.TrimSpace(text))
	first, _, _ := strings.Cut(clock, " ")
	if date, err := time.Parse(time.DateOnly, fmt.Sprintf("%.10s", clock)); err == nil {
		day = date.Format(time.DateOnly)
		clock = strings.TrimPrefix(clock[len(day):], "t")
	}
	for weekday := range time.Weekday(7) {
		if len(first) >= 3 && strings.HasPrefix(strings.ToLower(weekday.String()), first) {
			day = weekday.String()[:3] + " *-*-*"
			clock = clock[len(first):]
		}
	}
	for _, layout := range []string{"3:04pm", "3pm", "3:04:05pm", "15:04", time.TimeOnly, ""} {
		if at, err := time.Parse(layout, strings.ReplaceAll(clock, " ", "")); err == nil && (layout != "" || day != "*-*-*") {
			return day + " " + at.Format(time.TimeOnly), nil
		}
	}
	return "", fmt.Errorf("%q is no time such as 5:00pm, 'Monday 17:00' or '2030-01-31 08:00'", text)
}

// fromCron returns two events for a line that names days both ways: cron runs on either, and systemd on both at once.
func fromCron(line string) ([]string, error) {
	fields := strings.Fields(line)
	if len(fields) == 5 {
		fields[4] = withSundayAsZero(fields[4])
	}
	if len(fields) != 5 && (len(fields) != 1 || !strings.HasPrefix(line, "@")) {
		return nil, fmt.Errorf("%q does not have five fields", line)
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, fmt.Errorf("%q does not have five fields", line)
	}
	days := listed(spec.Dom, 1, 31, strconv.Itoa)
	weekdays := listed(spec.Dow, 0, 6, func(day int) string { return time.Weekday(day).String()[:3] })
	on := func(days string) string {
		return fmt.Sprintf("*-%s-%s %s:%s:00", listed(spec.Month, 1, 12, strconv.Itoa), days,
			listed(spec.Hour, 0, 23, strconv.Itoa), listed(spec.Minute, 0, 59, strconv.Itoa))
	}
	switch {
	case weekdays == "*":
		return []string{on(days)}, nil
	case days == "*":
		return []string{weekdays + " " + on(days)}, nil
	}
	return []string{on(days), weekdays + " " + on("*")}, nil
}

// withSundayAsZero respells weekdays for the library, which has no day 7.
func withSundayAsZero(weekdays string) string {
	items := strings.Split(weekdays, ",")
	for i, item := range items {
		days, step, hasStep := strings.Cut(item, "/")
		first, last, _ := strings.Cut(days, "-")
		switch {
		case first == "7" && (last == "" || last == "7"):
			items[i] = "0"
		case first == "7":
			items[i] = "0" + item[1:]
		case last == "7" && !hasStep:
			items[i] = first + "-6,0"
		case last == "7":
			items[i] = first + "-6/" + step
			start, _ := strconv.Atoi(first) // the library judges both
			every, _ := strconv.Atoi(step)
			if every > 0 && (7-start)%every == 0 {
				items[i] += ",0"
			}
		}
	}
	return strings.Join(items, ",")
}

// listed names the bits that are set, or all of them as "*".
func listed(bits uint64, low, high int, name func(int) string) string {
	var names []string
	for i := low; i <= high; i++ {
		if bits&(1<<i) != 0 {
			names = append(names, name(i))
		}
	}
	if len(names) > high-low {
		return "*"
	}
	return strings.Join(names, ",")
}
