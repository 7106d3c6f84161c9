package builtin

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"gosalt/internal/value"
)

// timedelta is the difference of two dates, in microseconds. A time.Duration would end at 292 years.
type timedelta int64

const microsPerSecond, microsPerDay = 1_000_000, 86_400_000_000

// shiftTime is a + b or a - b for dates and their differences. It returns nil for other operands.
func shiftTime(op Op, a, b value.Value) (value.Value, error) {
	start, ok := a.(value.Time)
	if !ok {
		if _, swapped := b.(value.Time); swapped && op == Add {
			return shiftTime(op, b, a)
		}
		return nil, nil
	}
	switch b := b.(type) {
	case value.Time:
		if op == Sub && start.DateOnly == b.DateOnly && start.Zoned == b.Zoned {
			return timedelta(start.UnixMicro() - b.UnixMicro()), nil
		}
	case timedelta:
		if days, _, _ := b.parts(); start.DateOnly {
			b = timedelta(days * microsPerDay)
		}
		if op == Sub {
			b = -b
		}
		start.Time = time.UnixMicro(start.UnixMicro() + int64(b)).In(start.Location())
		if start.Year() < 1 || start.Year() > 9999 {
			return nil, errors.New("the date is out of range")
		}
		return start, nil
	}
	return nil, nil
}

// parts returns Python's three fields, of which only days can be negative.
func (d timedelta) parts() (days, seconds, micros int64) {
	rest := (int64(d)%microsPerDay + microsPerDay) % microsPerDay
	return (int64(d) - rest) / microsPerDay, rest / microsPerSecond, rest % microsPerSecond
}

func (timedelta) Type() string { return "timedelta" }

func (d timedelta) Truth() bool { return d != 0 }

func (d timedelta) Equal(other value.Value) bool { return other == d }

func (d timedelta) Attr(name string) value.Value {
	switch days, seconds, micros := d.parts(); name {
	case "days":
		return value.Int(days)
	case "seconds":
		return value.Int(seconds)
	case "microseconds":
		return value.Int(micros)
	case "total_seconds":
		return &value.Func{Name: name, Run: func(args value.Args) (value.Value, error) { return constant(args, value.Float(d)/microsPerSecond) }}
	}
	return nil
}

func (d timedelta) Text() string {
	days, seconds, micros := d.parts()
	clock := strings.TrimSuffix(fmt.Sprintf("%d:%02d:%02d.%06d", seconds/3600, seconds/60%60, seconds%60, micros), ".000000")
	switch days {
	case 0:
		return clock
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, clock)
	}
	return fmt.Sprintf("%d days, %s", days, clock)
}
