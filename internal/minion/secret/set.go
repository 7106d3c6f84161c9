package secret

import (
	"cmp"
	"encoding/base64"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	// Fewer digits of base64 than minCoreLength occur by chance.
	minCoreLength = 6
)

// Set holds the secrets of one node. The zero Set is empty, and a nil one masks nothing at all.
// One goroutine uses it at a time.
type Set struct {
	// texts tells of each whether it is masked wherever it stands, which an ordinary word is not.
	texts map[string]bool
	// byStart lists the texts by their first bytes, longest first. It is nil after an Add.
	byStart map[string][]string
	// spared are ordinary words that stand for themselves. With onlyUnusual, all are.
	spared      []string
	onlyUnusual bool
	// labels are the IDs and names that have a secret in them.
	labels []string
	// withheld and unquoted are the names and the lines of states with no_log.
	withheld []string
	unquoted map[sourceLine][]value.Value
	// collected is the digest of the last pillar.
	collected uint64
	seed      maphash.Seed
}

// Sparing returns the set for text about a state, whose own ID and name are no secrets if they are ordinary words.
func (s *Set) Sparing(names ...string) *Set {
	if s == nil || len(s.texts)+len(s.withheld) == 0 {
		return s
	}
	s.index()
	view := *s
	view.spared = names
	return &view
}

// Label is Text for an ID, a name or a path, which may follow its state's function. Ordinary words stay,
// unless it is a command line.
func (s *Set) Label(text string) string {
	if s == nil || len(s.texts)+len(s.withheld) == 0 {
		return s.Text(text)
	}
	name := text
	if function, rest, ok := strings.Cut(text, " "); ok && strings.Count(function, ".") == 1 && !strings.Contains(function, "/") {
		name = rest
	}
	view := s.Sparing()
	view.onlyUnusual = !strings.Contains(name, " ")
	return view.Text(text)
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
	forms := escapedForms(text)
	if len(text) >= minLength {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text)))
	}
	for _, core := range base64Cores(text) {
		if len(core) >= minCoreLength {
			s.texts[core] = true
		}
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
		s.texts[line] = s.texts[line] || !isOrdinary(line)
	}
}

// Text returns text with the secrets masked, and with them the credentials of any URL and settings such as token=x.
func (s *Set) Text(text string) string {
	if s == nil {
		return text
	}
	return maskSettingValues(maskURLs(s.maskKnown(s.maskWithheld(text))), false)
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

func (s *Set) index() {
	if s.byStart != nil {
		return
	}
	s.byStart = map[string][]string{}
	for _, secret := range slices.SortedFunc(maps.Keys(s.texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		s.byStart[secret[:minLength]] = append(s.byStart[secret[:minLength]], secret)
	}
}

// next finds the first secret at or after from, or returns -1.
func (s *Set) next(text string, from int) (start, end int) {
	s.index()
	for start = from; start+minLength <= len(text); start++ {
		for _, secret := range s.byStart[text[start:start+minLength]] {
			if strings.HasPrefix(text[start:], secret) && s.counts(secret, text, start) {
				return start, start + len(secret)
			}
		}
	}
	return -1, -1
}

// counts reports whether a secret's text at this place is the secret.
func (s *Set) counts(secret, text string, start int) bool {
	end := start + len(secret)
	if s.texts[secret] {
		return true
	}
	if s.onlyUnusual || slices.Contains(s.spared, secret) || inPath(text, start, end) || s.inLabel(secret, text, start) {
		return false
	}
	return len(secret) >= wordLength && secret != "password" || isWholeWord(text, start, end)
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
			entry.Value = s.value(entry.Value, nameOf(entry.Key, data), depth+1)
			masked.Put(entry)
		}
		return masked
	case *value.List:
		masked := value.NewList()
		mask := s.value
		if isRequisite(key) {
			mask = s.reference
		}
		for _, item := range data.Items {
			masked.Append(mask(item, key, depth+1))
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
	case value.Truth(data) && holdsSecretValue(key, data):
		return value.Str(Mask)
	case isText && (key == "diff" || key == "content"):
		return value.Str(s.Document(string(text)))
	case isText && key == "name":
		return value.Str(s.Label(string(text)))
	case isText:
		isProse := key == "stdout" || key == "stderr" || key == "comment"
		return value.Str(maskSettingValues(s.Text(string(text)), !isProse))
	case key != "pid" && key != "retcode" && s.Text(value.Text(data)) != value.Text(data):
		return value.Str(Mask)
	}
	return data
}
