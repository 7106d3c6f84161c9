package secret

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// Mask stands in for a secret.
const Mask = "********"

const (
	// minLength keeps a value such as "1" from being masked wherever it occurs.
	minLength = 3
	// A secret shorter than wordLength is masked only as a whole word, so that "nova" leaves "novalidate" alone.
	// So is the stand-in "password".
	wordLength = 8
)

// Set holds the secrets of one node. The zero Set is empty, and a nil one masks nothing at all.
// One goroutine uses it at a time.
type Set struct {
	texts map[string]bool
	// byStart lists the texts by their first bytes, longest first. It is nil after an Add.
	byStart map[string][]string
}

// Add makes text a secret, along with the forms that templates commonly give it.
func (s *Set) Add(text string) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "true", "false", "yes", "off", "none", "null":
		return
	}
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	s.byStart = nil
	quoted, repr := string(pyjson.AppendString(nil, text, true)), value.Repr(value.Str(text))
	forms := []string{quoted[1 : len(quoted)-1], repr[1 : len(repr)-1], url.QueryEscape(text), strings.ReplaceAll(text, "'", `'"'"'`)}
	if len(text) >= minLength {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text)))
	}
	// A diff or an indented block puts text of its own between the lines.
	for _, form := range forms {
		for line := range strings.Lines(form) {
			s.addLine(line)
		}
	}
	for line := range strings.Lines(text) {
		s.addLine(line)
	}
}

func (s *Set) addLine(line string) {
	line = strings.TrimSpace(line)
	if isArmour := strings.HasPrefix(line, "-----") && strings.Count(line, "-----") == 2; len(line) >= minLength && !isArmour {
		s.texts[line] = true
	}
}

// Collect adds the values of data that stand under keys of secrets, any private key, and the passwords of URLs.
func (s *Set) Collect(data value.Value) { s.collect(data, false, 0) }

func (s *Set) collect(data value.Value, isSecret bool, depth int) {
	if depth > value.MaxDepth {
		return
	}
	switch data := data.(type) {
	case *value.Dict:
		for key, item := range data.All() {
			name := value.Text(key)
			s.collect(item, IsSecretKey(name) || isSecret && !describesSecret(name), depth+1)
		}
	case *value.List:
		for _, item := range data.Items {
			s.collect(item, isSecret, depth+1)
		}
	case value.Str:
		text := string(data)
		if isSecret && !isLocation(text) || strings.Contains(text, "PRIVATE KEY-----") {
			s.Add(text)
		} else if strings.Contains(text, "://") {
			for _, password := range urlPasswords(text) {
				s.Add(password)
			}
		}
	case value.Int, value.BigInt, value.Float:
		if isSecret {
			s.Add(value.Text(data))
		}
	}
}

// Text returns text with the secrets masked, and with them the credentials of any URL.
func (s *Set) Text(text string) string {
	if s == nil {
		return text
	}
	return maskURLs(s.maskKnown(text))
}

func (s *Set) maskKnown(text string) string {
	if len(s.texts) == 0 {
		return text
	}
	var masked strings.Builder
	copied := 0
	for start, end := s.next(text, 0); start >= 0; start, end = s.next(text, end) {
		masked.WriteString(text[copied:start] + Mask)
		copied = end
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// next finds the first secret at or after from, or returns -1.
func (s *Set) next(text string, from int) (start, end int) {
	if s.byStart == nil {
		s.byStart = map[string][]string{}
		for _, secret := range slices.SortedFunc(maps.Keys(s.texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			s.byStart[secret[:minLength]] = append(s.byStart[secret[:minLength]], secret)
		}
	}
	for start = from; start+minLength <= len(text); start++ {
		for _, secret := range s.byStart[text[start:start+minLength]] {
			end = start + len(secret)
			if strings.HasPrefix(text[start:], secret) && (len(secret) >= wordLength && secret != "password" || isWholeWord(text, start, end)) {
				return start, end
			}
		}
	}
	return -1, -1
}

func isWholeWord(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	inWord := func(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }
	// A password may follow a short option directly, as in mysql -pSECRET.
	afterOption := start >= 2 && text[start-2] == '-'
	return (!inWord(before) || afterOption) && !inWord(after)
}

// Value returns a copy of data with the secrets masked, and with them whatever stands under a secret's key.
func (s *Set) Value(data value.Value) value.Value { return s.value(data, "", 0) }

func (s *Set) value(data value.Value, key string, depth int) value.Value {
	if s == nil || depth > value.MaxDepth {
		return data
	}
	switch data := data.(type) {
	case *value.Dict:
		masked := value.NewDict()
		masked.Ordered = data != nil && data.Ordered
		for _, entry := range data.Entries() {
			entry.Value = s.value(entry.Value, value.Text(entry.Key), depth+1)
			masked.Put(entry)
		}
		return masked
	case *value.List:
		masked := value.NewList()
		for _, item := range data.Items {
			masked.Append(s.value(item, key, depth+1))
		}
		return masked
	case *value.Tuple:
		return s.value(value.NewList(data.Items...), key, depth)
	case value.Str, value.Bytes, value.Int, value.BigInt, value.Float:
		return s.scalar(data, key)
	}
	return data
}

func (s *Set) scalar(data value.Value, key string) value.Value {
	text, isText := data.(value.Str)
	switch {
	case value.Truth(data) && IsSecretKey(key):
		return value.Str(Mask)
	case isText && (key == "diff" || key == "content"):
		return value.Str(s.Document(string(text)))
	case isText:
		return value.Str(s.Text(string(text)))
	case key != "pid" && key != "retcode" && s.Text(value.Text(data)) != value.Text(data):
		return value.Str(Mask)
	}
	return data
}
