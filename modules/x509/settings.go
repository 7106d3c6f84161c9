package x509

import (
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// settings is an extension as OpenSSL's configuration writes it, or the same as a list or mapping.
type settings struct {
	critical bool
	items    []item
	given    value.Value
}

// item is a word such as serverAuth, a labelled text such as DNS:a.example, or an entry of a mapping.
type item struct {
	// label is in lower case and without spaces.
	label string
	// content is nil after a bare word.
	content value.Value
	written string
}

func newItem(label string, content value.Value, written string) item {
	return item{strings.ToLower(strings.ReplaceAll(label, " ", "")), content, written}
}

func parseItem(text string) item {
	label, content, found := strings.Cut(text, ":")
	if !found {
		return newItem(label, nil, text)
	}
	return newItem(label, value.Str(strings.TrimSpace(content)), text)
}

func (i item) text() string { return value.Text(i.content) }

func (s *settings) DecodeArg(given value.Value) error {
	s.given = given
	s.add(given)
	return nil
}

func (s *settings) add(given value.Value) {
	switch given := given.(type) {
	case *value.Dict:
		for key, content := range given.All() {
			if label := value.Text(key); label == "critical" {
				s.critical = value.Truth(content)
			} else {
				s.items = append(s.items, newItem(label, content, label+":"+value.Text(content)))
			}
		}
	case *value.List, *value.Tuple, value.Iterable:
		members, _ := value.Items(given)
		for _, member := range members {
			s.add(member)
		}
	default:
		s.addText(value.Text(given))
	}
}

func (s *settings) addText(text string) {
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		if word, rest, _ := strings.Cut(part, " "); word == "critical" {
			s.critical = true
			part = strings.TrimSpace(rest)
		}
		switch last := len(s.items) - 1; {
		case part == "":
		case last >= 0 && s.items[last].label == "dirname" && continuesName(part):
			s.items[last] = parseItem(s.items[last].written + "," + part)
		default:
			s.items = append(s.items, parseItem(part))
		}
	}
}

// continuesName reports whether what follows a comma is a further part of a distinguished name.
func continuesName(part string) bool {
	label, _, found := strings.Cut(part, "=")
	return found && !strings.Contains(label, ":")
}

// collect returns what read makes of each item.
func collect[T any](s settings, read func(item) (T, error)) ([]T, error) {
	var all []T
	err := s.each(func(i item) error {
		one, err := read(i)
		all = append(all, one)
		return err
	})
	return all, err
}

func (s settings) each(visit func(item) error) error {
	for _, item := range s.items {
		if err := visit(item); err != nil {
			return fmt.Errorf("%s: %w", item.written, err)
		}
	}
	return nil
}

// count reads a number that is not negative.
func count(given value.Value) (int, error) {
	var number int
	if args.Decode(&number, value.OrNone(given)) != nil || number < 0 {
		return 0, args.Mismatch("a number", value.OrNone(given))
	}
	return number, nil
}

// countOrNone shows an optional number, which is -1 where it is absent.
func countOrNone(number int) value.Value {
	if number < 0 {
		return value.None
	}
	return value.Int(number)
}

func textOrNone(text string) value.Value {
	if text == "" {
		return value.None
	}
	return value.Str(text)
}

// joined reads a mapping, or a list of mappings as one.
func joined(given value.Value) (*value.Dict, error) {
	var parts []*value.Dict
	if err := args.Decode(&parts, given); err != nil {
		return nil, err
	}
	whole := value.NewDict()
	for _, part := range parts {
		for _, entry := range part.Entries() {
			whole.Put(entry)
		}
	}
	return whole, nil
}

func bindMapping(target any, given value.Value) error {
	keywords, err := joined(given)
	if err != nil {
		return err
	}
	return args.Bind(target, value.Args{Keywords: keywords})
}
