package file

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// criteria are the tests of file.find, all of which a path must pass.
type criteria struct {
	Name   string     `salt:"name" doc:"A glob for the name."`
	IName  string     `salt:"iname" doc:"The same, ignoring case."`
	Regex  string     `salt:"regex" doc:"A regular expression for the start of the name."`
	IRegex string     `salt:"iregex" doc:"The same, ignoring case."`
	Types  string     `salt:"type" doc:"The types to take: any of f, d and l. A link counts as what it leads to, and as l."`
	Users  string     `salt:"owner|user" doc:"The owners to take, with commas between."`
	Groups string     `salt:"group" doc:"The groups to take, with commas between."`
	Size   *sizeRange `salt:"size" doc:"A size such as 10k: at least that after +, and at most that after -."`
	Age    *ageLimit  `salt:"mtime" doc:"An age such as 1w3d or 12h: at least that, or at most that after -."`
	Grep   string     `salt:"grep" doc:"A regular expression that a line of the file must match."`
}

func (c *criteria) Validate() error {
	if strings.ContainsAny(c.Types, "bcps") {
		return fmt.Errorf("telling devices, pipes and sockets apart is %w", args.ErrUnsupported)
	}
	if strings.Trim(c.Types, "fdla, ") != "" {
		return fmt.Errorf("type: %s is none of f, d and l", c.Types)
	}
	return nil
}

func (c *criteria) admit(view host.View, member Member) (bool, error) {
	if ok, err := c.admitName(member.Name); !ok {
		return false, err
	}
	info := member.Info
	if member.Kind == host.Symlink {
		if target, err := view.Stat(member.Path); err == nil {
			info = target
		}
	}
	switch {
	case c.Types != "" && !isOfType(info.Kind, c.Types) && !isOfType(member.Kind, c.Types),
		c.Users != "" && !isAmong(c.Users, info.UID, UserName(view, info.UID)),
		c.Groups != "" && !isAmong(c.Groups, info.GID, GroupName(view, info.GID)),
		c.Size != nil && (float64(info.Size) < c.Size.least || float64(info.Size) > c.Size.most),
		c.Age != nil && c.Age.atMost != (time.Since(info.ModTime).Seconds() < c.Age.seconds),
		c.Grep != "" && info.Kind != host.File:
		return false, nil
	case c.Grep == "":
		return true, nil
	}
	content, err := view.Content(member.Path)
	if err != nil {
		return false, err
	}
	return anyLineMatches(content, c.Grep, "")
}

func (c *criteria) admitName(name string) (bool, error) {
	if c.Name != "" && !pattern.Glob(c.Name, name) || c.IName != "" && !pattern.Glob(strings.ToLower(c.IName), strings.ToLower(name)) {
		return false, nil
	}
	if ok, err := startsWith(c.Regex, 0, name); !ok {
		return false, err
	}
	return startsWith(c.IRegex, pattern.IgnoreCase, name)
}

// StartsWithAny reports whether one of the regular expressions matches at the start of text.
func StartsWithAny(sources []string, text string) (bool, error) {
	for _, source := range sources {
		if ok, err := startsWith(source, 0, text); ok || err != nil {
			return ok, err
		}
	}
	return false, nil
}

func startsWith(source string, flags pattern.Flags, text string) (bool, error) {
	if source == "" {
		return true, nil
	}
	compiled, err := pattern.Compile(source, flags)
	if err != nil {
		return false, err
	}
	match, err := compiled.Match(text)
	return match != nil, err
}

func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func isAmong(list string, id int, name value.Value) bool {
	return slices.Contains(words(list), strconv.Itoa(id)) || slices.Contains(words(list), value.Text(name))
}

func typeLetter(kind host.Kind) string {
	return [...]string{host.File: "f", host.Dir: "d", host.Symlink: "l", host.Special: "?"}[kind]
}

func isOfType(kind host.Kind, letters string) bool {
	return strings.ContainsAny(letters, "a"+typeLetter(kind))
}

type sizeRange struct{ least, most float64 }

func (s *sizeRange) DecodeArg(given value.Value) error {
	text := strings.ToLower(strings.TrimSpace(value.Text(given)))
	digits, unit := strings.TrimLeft(text, "+-"), 1.0
	if cut := strings.IndexAny(digits, "bkmgt"); cut >= 0 && cut == len(digits)-1 {
		unit = math.Pow(1024, float64(strings.IndexByte("bkmgt", digits[cut])))
		digits = digits[:cut]
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch size := math.Floor(number * unit); {
	case err != nil:
		return fmt.Errorf("%s is not a size such as 100, +10k or -2m", value.Repr(given))
	case text[0] == '+':
		*s = sizeRange{size, math.Inf(1)}
	case text[0] == '-':
		*s = sizeRange{0, size}
	default:
		*s = sizeRange{size, size + unit - 1}
	}
	return nil
}

type ageLimit struct {
	seconds float64
	atMost  bool
}

// A number without a unit counts days.
func (a *ageLimit) DecodeArg(given value.Value) error {
	text := strings.ToLower(strings.Join(strings.Fields(value.Text(given)), ""))
	a.atMost = strings.HasPrefix(text, "-")
	for rest := strings.TrimLeft(text, "+-"); ; {
		digits, unit := rest, 24*time.Hour
		if cut := strings.IndexAny(rest, "wdhms"); cut < 0 {
			rest = ""
		} else {
			units := [...]time.Duration{7 * unit, unit, time.Hour, time.Minute, time.Second}
			digits = rest[:cut]
			unit = units[strings.IndexByte("wdhms", rest[cut])]
			rest = rest[cut+1:]
		}
		number, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return fmt.Errorf("%s is not an age such as 3, 1w2d or -12h", value.Repr(given))
		}
		a.seconds += number * unit.Seconds()
		if rest == "" {
			return nil
		}
	}
}
