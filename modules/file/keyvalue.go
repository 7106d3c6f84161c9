package file

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Settings is the edit of file.keyvalue.
type Settings struct {
	Key       *string     `salt:"key" doc:"The one key to set."`
	Value     value.Value `salt:"value" doc:"Its value."`
	KeyValues *value.Dict `salt:"key_values" doc:"Several keys and their values, in place of key and value."`
	Separator string      `salt:"separator" default:"=" doc:"What stands between a key and its value."`
	Fallback
	Count           int        `salt:"count" default:"1" doc:"How many lines may set a key; later ones are removed. -1 means any number."`
	Uncomment       string     `salt:"uncomment" doc:"Characters that may start a line with the key, which then loses them."`
	KeyIgnoreCase   bool       `salt:"key_ignore_case" doc:"Match keys in any case."`
	ValueIgnoreCase bool       `salt:"value_ignore_case" doc:"Accept a value that differs only in case."`
	Prune           bool       `salt:"prune" doc:"Remove all lines that set none of the keys, comments too."`
	_               args.Inert `salt:"search_only"`
}

func (s Settings) Validate() error {
	switch single := s.Key != nil && !value.IsNone(s.Value); {
	case single && s.KeyValues != nil:
		return errors.New("key_values cannot be combined with key and value")
	case !single && s.KeyValues.Len() == 0:
		return errors.New("give key and value, or key_values")
	case s.Separator == "":
		return errors.New("separator is empty")
	}
	return nil
}

type setting struct {
	key, value string
	// left is how many more lines may set the key, or negative for any number.
	left int
}

// Edit returns text with the keys set, and the number of lines that changed.
func (s Settings) Edit(text string) (updated string, changed int) {
	settings, byKey := s.settings()
	var edited strings.Builder
	for line := range strings.Lines(text) {
		revised := s.revise(line, lineEnding(text), byKey)
		if revised != line {
			changed++
		}
		edited.WriteString(revised)
	}
	var missing []string
	for _, wanted := range settings {
		if s.wanted() && wanted.left > 0 {
			missing = append(missing, wanted.key+s.Separator+wanted.value)
		}
	}
	if !s.AppendIfNotFound {
		slices.Reverse(missing) // Salt puts each in turn at the top
	}
	return s.add(edited.String(), missing...), changed + len(missing)
}

// revise returns a line as it is to be, which is empty if it goes.
func (s Settings) revise(line, ending string, byKey map[string]*setting) string {
	bare := strings.TrimLeft(line, cmp.Or(s.Uncomment, " \t"))
	key, current, ok := strings.Cut(bare, s.Separator)
	wanted := byKey[folded(key, s.KeyIgnoreCase)]
	disabled := bare != line
	if !ok || wanted == nil || disabled && wanted.left <= 0 {
		if s.Prune {
			return ""
		}
		return line
	}
	if wanted.left == 0 {
		return ""
	}
	if wanted.left > 0 {
		wanted.left--
	}
	if !disabled && folded(strings.TrimSpace(current), s.ValueIgnoreCase) == folded(strings.TrimSpace(wanted.value), s.ValueIgnoreCase) {
		return line
	}
	return key + s.Separator + wanted.value + ending
}

func (s Settings) settings() (ordered []*setting, byKey map[string]*setting) {
	pairs := s.KeyValues
	if pairs.Len() == 0 {
		pairs = value.NewDict().With(*s.Key, s.Value)
	}
	byKey = map[string]*setting{}
	for key, item := range pairs.All() {
		wanted := &setting{key: value.Text(key), value: value.Text(item), left: s.Count}
		ordered = append(ordered, wanted)
		byKey[folded(wanted.key, s.KeyIgnoreCase)] = wanted
	}
	return ordered, byKey
}

func folded(text string, ignoreCase bool) string {
	if ignoreCase {
		return strings.ToLower(text)
	}
	return text
}
