package file

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// DatedName is a format of Python's strptime. Go's layouts cannot stand in: they have no way to quote a digit.
type DatedName struct{ pattern *regexp.Regexp }

const monthNames = "jan feb mar apr may jun jul aug sep oct nov dec"

func directives() map[byte]string {
	return map[byte]string{
		'Y': `\d{4}`, 'y': `\d\d`, 'm': `1[0-2]|0?[1-9]`, 'd': `3[01]|[12]\d|0?[1-9]`,
		'H': `2[0-3]|[01]?\d`, 'M': `[0-5]?\d`, 'S': `[0-5]?\d`, 'f': `\d{1,6}`,
		'b': strings.ReplaceAll(monthNames, " ", "|"), 'a': `mon|tue|wed|thu|fri|sat|sun`,
		'B': `january|february|march|april|may|june|july|august|september|october|november|december`,
		'A': `(?:mon|tues|wednes|thurs|fri|satur|sun)day`,
	}
}

func (d *DatedName) DecodeArg(given value.Value) (err error) {
	if !value.Truth(given) {
		return nil
	}
	var expression strings.Builder
	for rest := value.Text(given); rest != ""; {
		text, after, found := strings.Cut(rest, "%")
		expression.WriteString(regexp.QuoteMeta(text))
		switch {
		case !found:
		case after == "":
			return errors.New("it ends in a stray %")
		case after[0] == '%':
			expression.WriteByte('%')
		case directives()[after[0]] == "":
			return fmt.Errorf("the directive %%%.1s is %w", after, args.ErrUnsupported)
		default:
			fmt.Fprintf(&expression, "(?P<%c>%s)", after[0], directives()[after[0]])
		}
		rest = after[min(1, len(after)):]
	}
	d.pattern, err = regexp.Compile("(?i)^" + expression.String() + "$")
	return err
}

// Time is false for a name of another shape, or with a day that its month lacks.
func (d DatedName) Time(name string) (time.Time, bool) {
	match := d.pattern.FindStringSubmatch(name)
	if match == nil {
		return time.Time{}, false
	}
	fields := map[string]int{"Y": 1900, "m": 1, "d": 1}
	for i, directive := range d.pattern.SubexpNames() {
		number, _ := strconv.Atoi(match[i]) // a word is zero
		switch directive {
		case "y":
			// As in POSIX, 69 is the first year of the last century.
			fields["Y"] = 1969 + (number+31)%100
		case "b", "B":
			fields["m"] = strings.Index(monthNames, strings.ToLower(match[i][:3]))/4 + 1
		case "f":
			fields["f"], _ = strconv.Atoi((match[i] + "000000000")[:9])
		default:
			fields[directive] = number
		}
	}
	moment := time.Date(fields["Y"], time.Month(fields["m"]), fields["d"],
		fields["H"], fields["M"], fields["S"], fields["f"], time.UTC)
	return moment, moment.Day() == fields["d"]
}
