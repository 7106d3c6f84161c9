package docker

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// The simpler types of option. Each reads all of Salt's spellings.

// text is one word.
type text []string

func (t *text) DecodeArg(given value.Value) error {
	word, err := args.Text(given)
	if word != "" && given != value.Bool(false) {
		*t = text{word}
	}
	return err
}

type number []string

func (n *number) DecodeArg(given value.Value) error {
	var whole int64
	err := args.Decode(&whole, given)
	*n = number{strconv.FormatInt(whole, 10)}
	return err
}

// read keeps a zero, which for some options is not the default.
func (number) read(inspected value.Value) []string {
	if value.IsNone(inspected) {
		return nil
	}
	return []string{value.Text(inspected)}
}

type toggle []string

func (t *toggle) DecodeArg(given value.Value) error {
	var on bool
	err := args.Decode(&on, given)
	*t = plain(value.Bool(on))
	return err
}

// size is a number of bytes, perhaps with a unit.
type size []string

func (s *size) DecodeArg(given value.Value) error {
	bytes, err := parseSize(value.Text(given))
	if bytes != 0 {
		*s = size{strconv.FormatInt(bytes, 10)}
	}
	return err
}

func parseSize(written string) (int64, error) {
	digits := strings.TrimSuffix(strings.ToLower(written), "b")
	unit := int64(1)
	if at := strings.IndexAny(digits, "kmgt"); at > 0 && at == len(digits)-1 {
		unit <<= 10 * (1 + strings.IndexByte("kmgt", digits[at]))
		digits = digits[:at]
	}
	amount, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "-.0123456789") != "" {
		return 0, fmt.Errorf("%q is no size such as 512m", written)
	}
	return int64(amount * float64(unit)), nil
}

// members takes a list, text with commas, or a mapping as its only member. It leaves out what is empty.
func members(given value.Value) []value.Value {
	var all, kept []value.Value
	if written, ok := given.(value.Str); ok {
		for part := range strings.SplitSeq(string(written), ",") {
			all = append(all, value.Str(strings.TrimSpace(part)))
		}
	} else if _, ok := given.(*value.Dict); ok {
		all = []value.Value{given}
	} else if args.Decode(&all, given) != nil {
		return nil
	}
	for _, member := range all {
		if value.Truth(member) || member == value.Int(0) {
			kept = append(kept, member)
		}
	}
	return kept
}

// each makes words of the members. One that is a mapping stands for KEY, separator and value, for each entry.
func each(given value.Value, separator string, convert func(string) ([]string, error)) ([]string, error) {
	var written, words []string
	for _, member := range members(given) {
		if _, isMapping := member.(*value.Dict); !isMapping || separator == "" {
			word, err := args.Text(member)
			if err != nil {
				return nil, err
			}
			written = append(written, word)
		}
		for _, entry := range entriesOf(member) {
			item := value.Text(entry.Value)
			if value.IsNone(entry.Value) {
				item = ""
			}
			written = append(written, value.Text(entry.Key)+separator+item)
		}
	}
	for _, word := range written {
		converted, err := convert(word)
		if err != nil {
			return nil, err
		}
		words = append(words, converted...)
	}
	return words, nil
}

type list []string

func (l *list) DecodeArg(given value.Value) (err error) {
	*l, err = each(given, "", func(word string) ([]string, error) { return []string{word}, nil })
	return err
}

// addresses are in their shortest form, as the client rewrites them.
type addresses []string

func (a *addresses) DecodeArg(given value.Value) (err error) {
	*a, err = each(given, "", func(word string) ([]string, error) {
		address, err := netip.ParseAddr(word)
		if err != nil {
			return nil, fmt.Errorf("%q is no IP address", word)
		}
		return []string{address.String()}, nil
	})
	return err
}

// domains lack the final dot, which the client drops.
type domains []string

func (d *domains) DecodeArg(given value.Value) (err error) {
	*d, err = each(given, "", func(word string) ([]string, error) { return []string{domain(word)}, nil })
	return err
}

func (domains) read(inspected value.Value) []string { return converted(plain(inspected), domain) }

func domain(word string) string { return cmp.Or(strings.TrimSuffix(word, "."), ".") }

// pair checks KEY=value, or the like with another separator. The error leaves out the value, which may be secret.
func pair(separator string) func(string) ([]string, error) {
	return func(word string) ([]string, error) {
		key, item, found := strings.Cut(word, separator)
		key = strings.TrimSpace(key)
		if !found || key == "" || strings.ContainsAny(key, " \t\r\n#") || strings.Contains(item, "\x00") {
			return nil, fmt.Errorf("expected a mapping, or items of the form KEY%svalue", separator)
		}
		return []string{key + separator + item}, nil
	}
}

type pairs []string

func (p *pairs) DecodeArg(given value.Value) error {
	words, err := each(given, "=", pair("="))
	*p = overlaid(words)
	return err
}

// labels are pairs that need no value.
type labels []string

func (l *labels) DecodeArg(given value.Value) error {
	words, err := each(given, "=", func(word string) ([]string, error) {
		key, item, _ := strings.Cut(word, "=")
		return []string{key + "=" + item}, nil
	})
	*l = overlaid(words)
	return err
}

// hosts are NAME:address.
type hosts []string

func (h *hosts) DecodeArg(given value.Value) (err error) {
	*h, err = each(given, ":", pair(":"))
	return err
}

// links are CONTAINER:alias.
type links []string

func (l *links) DecodeArg(given value.Value) (err error) {
	*l, err = each(given, ":", func(word string) ([]string, error) { return []string{link(word)}, nil })
	return err
}

// read takes /db:/web/alias too.
func (links) read(inspected value.Value) []string { return converted(plain(inspected), link) }

func link(word string) string {
	container, alias, _ := strings.Cut(word, ":")
	return path.Base(container) + ":" + path.Base(cmp.Or(alias, container))
}

func converted(words []string, convert func(string) string) []string {
	var all []string
	for _, word := range words {
		all = append(all, convert(word))
	}
	return all
}

// capabilities lack the prefix that newer clients add.
type capabilities []string

func (c *capabilities) DecodeArg(given value.Value) (err error) {
	*c, err = each(given, "", func(word string) ([]string, error) { return []string{capability(word)}, nil })
	return err
}

func (capabilities) read(inspected value.Value) []string {
	return converted(plain(inspected), capability)
}

func capability(word string) string { return strings.TrimPrefix(strings.ToUpper(word), "CAP_") }

// command is empty and not nil if it was given so.
type command []string

func (c *command) DecodeArg(given value.Value) error {
	var words []string
	var err error
	if line, ok := given.(value.Str); ok {
		words, err = shellwords.Split(string(line))
	} else {
		err = args.Decode(&words, given)
	}
	*c = append(command{}, words...)
	return err
}

func (command) read(inspected value.Value) []string { return value.Texts(itemsOf(inspected)) }

// mode is a network's or a namespace's.
type mode []string

func (m *mode) DecodeArg(given value.Value) error {
	err := (*text)(m).DecodeArg(given)
	*m = without(*m, []string{"default", "bridge"})
	return err
}

func (mode) read(inspected value.Value) []string {
	return without(plain(inspected), []string{"default", "bridge"})
}
