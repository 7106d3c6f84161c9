package secret

import (
	"hash/maphash"
	"strings"

	"gosalt/internal/value"
)

// Collect adds the values of data that stand under keys of secrets, those that have the form of one, and the
// passwords of URLs. It leaves out an ordinary word that data also uses as a name, such as that of a credential.
func (s *Set) Collect(data value.Value) {
	ordinary := map[string]bool{}
	collect(data, false, 0, func(text string) {
		if text != "" && isOrdinary(text) {
			ordinary[text] = true
		} else {
			s.Add(text)
		}
	})
	if len(ordinary) > 0 {
		dropNames(ordinary, data, false, 0)
	}
	for text := range ordinary {
		s.Add(text)
	}
}

// CollectPillar is Collect, unless the last pillar was the same, as it mostly is when a node runs again.
func (s *Set) CollectPillar(data value.Value) {
	if s.seed == (maphash.Seed{}) {
		s.seed = maphash.MakeSeed()
	}
	sum := s.digest(data, 0)
	if sum == s.collected {
		return
	}
	s.collected = sum
	s.Collect(data)
}

// digest covers all that collect looks at.
func (s *Set) digest(data value.Value, depth int) uint64 {
	if depth > value.MaxDepth {
		return 0
	}
	var sum uint64
	switch data := data.(type) {
	case *value.Dict:
		for _, entry := range data.Entries() {
			sum = maphash.Comparable(s.seed, [...]uint64{sum, s.digest(entry.Key, depth), s.digest(entry.Value, depth+1)})
		}
	case *value.List:
		for _, item := range data.Items {
			sum = maphash.Comparable(s.seed, [...]uint64{sum, s.digest(item, depth+1)})
		}
	case value.Str:
		sum = maphash.String(s.seed, string(data))
	case value.Int, value.BigInt, value.Float:
		sum = maphash.String(s.seed, value.Text(data)) + 1
	}
	return sum
}

func collect(data value.Value, isSecret bool, depth int, found func(string)) {
	if depth > value.MaxDepth {
		return
	}
	switch data := data.(type) {
	case *value.Dict:
		for key, item := range data.All() {
			name := nameOf(key, data)
			collect(item, holdsSecretValue(name, item) || isSecret && !describesSecret(name), depth+1, found)
		}
	case *value.List:
		for _, item := range data.Items {
			collect(item, isSecret, depth+1, found)
		}
	case value.Str:
		text := string(data)
		if isSecret && !isLocation(text) || hasSecretForm(text) || strings.Contains(text, "PRIVATE KEY-----") {
			found(text)
		} else if strings.Contains(text, "://") {
			for _, password := range urlPasswords(text) {
				found(password)
			}
		}
		// An ordinary word is masked where it is set, and may mean anything elsewhere.
		for start, end := range settingValues(text, false) {
			if !isOrdinary(text[start:end]) {
				found(text[start:end])
			}
		}
	case value.Int, value.BigInt, value.Float:
		if isSecret {
			found(value.Text(data))
		}
	}
}

// dropNames deletes the words that data has as a key, or lists as an application.
func dropNames(words map[string]bool, data value.Value, areNames bool, depth int) {
	switch data := data.(type) {
	case *value.Dict:
		for key, item := range data.All() {
			if name, ok := key.(value.Str); ok && depth < value.MaxDepth {
				// A password of "password" or "secret" is still to be hidden.
				if words[string(name)] && !IsSecretKey(string(name)) {
					delete(words, string(name))
				}
				dropNames(words, item, name == "applications", depth+1)
			}
		}
	case *value.List:
		for i := 0; i < len(data.Items) && depth < value.MaxDepth; i++ {
			dropNames(words, data.Items[i], areNames, depth+1)
		}
	case value.Str:
		if areNames {
			delete(words, string(data))
		}
	}
}
