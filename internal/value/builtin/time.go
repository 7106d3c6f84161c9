package builtin

import (
	"errors"
	"slices"
	"time"

	"github.com/itchyny/timefmt-go"

	"gosalt/internal/value"
)

// timeFields returns the names and values of the fields of a date or datetime.
func timeFields(t value.Time) ([]string, []int) {
	names := []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
	if t.DateOnly {
		names = names[:3]
	}
	return names, []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func timeField(t value.Time, name string) value.Value {
	names, fields := timeFields(t)
	if i := slices.Index(names, name); i >= 0 {
		return value.Int(fields[i])
	}
	return nil
}

func timeMethod(name string) method[value.Time] {
	switch name {
	case "strftime":
		return func(t value.Time, args value.Args) (value.Value, error) {
			p := Bind(args, 1, "format")
			return p.Return(value.Str(timefmt.Format(t.Time, p.NeedStr(0))))
		}
	case "isoformat":
		return func(t value.Time, args value.Args) (value.Value, error) {
			p := Bind(args, 0, "sep")
			return p.Return(value.Str(t.ISO(p.Str(0, "T"))))
		}
	case "replace":
		return timeReplace
	case "weekday", "isoweekday", "isocalendar", "toordinal", "timestamp", "ctime", "date":
		return func(t value.Time, args value.Args) (value.Value, error) { return constant(args, timeReading(t, name)) }
	}
	return nil
}

func timeReading(t value.Time, name string) value.Value {
	const epochOrdinal, secondsPerDay = 719163, 24 * 60 * 60
	sinceMonday := value.Int(t.Weekday()+6) % 7
	midnight := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
	switch name {
	case "weekday":
		return sinceMonday
	case "isoweekday":
		return sinceMonday + 1
	case "isocalendar":
		year, week := t.ISOWeek()
		return value.NewTuple(value.Int(year), value.Int(week), sinceMonday+1)
	case "toordinal":
		return value.Int(epochOrdinal + midnight.Unix()/secondsPerDay)
	case "timestamp":
		return value.Float(t.UnixMicro()) / 1e6
	case "ctime":
		return value.Str(t.Format(time.ANSIC))
	}
	return value.Time{Time: midnight, DateOnly: true}
}

func timeReplace(t value.Time, args value.Args) (value.Value, error) {
	names, f := timeFields(t)
	p := Bind(args, 0, names...)
	for i := range names {
		f[i] = p.Int(i, f[i])
	}
	t.Time = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, t.Location())
	if _, normalized := timeFields(t); !slices.Equal(normalized, f) {
		p.Fail(errors.New("there is no such date or time"))
	}
	return p.Return(t)
}
