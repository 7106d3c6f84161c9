package check

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// A key of the pillar counts as unread only if no template has asked for it, it reaches no state and no file,
// and no node has made use of it. It must also stand beside a key that a template asks for by name.

// pillarKey is an entry of a node's pillar as it was loaded.
type pillarKey struct {
	entryPlace
	value  value.Value
	parent *pillarKey
	// step is the index of the list item that holds the key, or "".
	step string
	// holders are the mappings with the key that templates have asked.
	holders []*value.Dict
	// read is set if a template has asked for the key, and entered if for one below it.
	read, entered, suspected bool
}

func (k *pillarKey) path() string {
	if k.parent == nil {
		return k.key
	}
	return k.parent.path() + ":" + k.step + k.key
}

// warning fills in the key's path, and quotes no value: a secret under a misspelt key would not be masked.
func (k *pillarKey) warning(format string) *diag.Error {
	warning := diag.Errorf(k.pos, format, k.path())
	warning.Excerpt = k.key + ": ..."
	return warning
}

// listKeys returns parents first. It is called before templates can change the pillar.
func listKeys(keys []*pillarKey, data value.Value, parent *pillarKey, step string, depth int) []*pillarKey {
	if depth > value.MaxDepth {
		return keys
	}
	switch data := data.(type) {
	case *value.List:
		for i, item := range data.Items {
			if _, isText := item.(value.Str); !isText {
				keys = listKeys(keys, item, parent, step+strconv.Itoa(i)+":", depth+1)
			}
		}
	case *value.Dict:
		for _, entry := range data.Entries() {
			key := &pillarKey{entryPlace: placeOf(entry), value: entry.Value, parent: parent, step: step}
			if parent != nil || !isReadBySalt(key.key) {
				keys = listKeys(append(keys, key), entry.Value, key, "", depth+1)
			}
		}
	}
	return keys
}

// isReadBySalt knows the top-level keys that need no template: reclass's own, and the settings of functions.
func isReadBySalt(key string) bool {
	switch key {
	case "gosalt", "test", "master", "reclass", "mine_functions", "mine_interval", "schedule", "beacons", "x509_signing_policies":
		return true
	}
	return strings.HasPrefix(key, "_") || strings.Contains(key, ".") || strings.HasSuffix(key, "docker-registries")
}

// keyTally gathers the suspicions of all nodes. It is safe for concurrent use.
type keyTally struct {
	sources  func() []*diag.Source
	words    func() wordIndex
	mutex    sync.Mutex
	used     map[writtenKey]bool
	suspects map[writtenKey][]*suspicion
}

// suspicion is one finding for all the nodes that have it, since a class's key may be unread on thousands.
type suspicion struct {
	Finding
	nodes []string
}

// writtenKey is an entryPlace that holds across nodes.
type writtenKey struct {
	file, key string
	line      int32
}

func (p entryPlace) written() writtenKey { return writtenKey{p.pos.Source.Name, p.key, p.pos.Line} }

func (v *validation) newKeyTally() *keyTally {
	sources := sync.OnceValue(func() []*diag.Source { return codeOf(v.project) })
	words := sync.OnceValue(func() wordIndex { return indexWords(v.project, sources()) })
	return &keyTally{sources: sources, words: words, used: map[writtenKey]bool{}, suspects: map[writtenKey][]*suspicion{}}
}

func (k *keyTally) isUsed(key *pillarKey) bool {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.used[key.written()]
}

func (k *keyTally) use(key *pillarKey) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.used[key.written()] = true
}

func (k *keyTally) suspect(key writtenKey, node string, found Finding) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, known := range k.suspects[key] {
		if reflect.DeepEqual(known.Finding, found) {
			known.nodes = append(known.nodes, node)
			return
		}
	}
	k.suspects[key] = append(k.suspects[key], &suspicion{found, []string{node}})
}

// reportUnread adds the suspicions that no node, and no reference of the model, has cleared.
func (v *validation) reportUnread() {
	for written, suspicions := range v.keys.suspects {
		if v.keys.used[written] || v.referred().hasBeyond(written.key, written.file) {
			continue
		}
		for _, shared := range suspicions {
			for _, node := range shared.nodes {
				v.found.Add(node, shared.Finding)
			}
		}
	}
}

// keyJudge weighs the keys of one trial.
type keyJudge struct {
	*trial
	// elsewhere holds the names that were read in a mapping which has lost its places, as one does in a state's context.
	elsewhere map[string]bool
	output    func() map[string]bool
}

// judgeKeys tells the tally which keys the trial has used, and which it suspects.
func (t *trial) judgeKeys() {
	judge := keyJudge{trial: t, elsewhere: t.markKeys(), output: sync.OnceValue(t.outputWords)}
	t.suspects = map[writtenKey]Finding{}
	for _, key := range t.pillarKeys {
		key.suspected = key.parent != nil && key.parent.suspected
		isReached := len(key.holders) > 0 || key.parent != nil && key.parent.read
		if !key.pos.Known() || key.suspected || !isReached || t.keys.isUsed(key) {
			continue
		}
		switch warning := judge.suspicion(key); {
		case warning != nil:
			key.suspected = true
			t.suspects[key.written()] = t.finding(&fault{Error: warning, code: UnreadKey, severity: Warning})
			judge.noteSearches(key)
		// An SLS that is tried by itself clears only what it asks for: one may well dump the whole pillar.
		case key.read || !t.Subject.Piece:
			t.keys.use(key)
		}
	}
}

// noteSearches names the words whose places in the code the suspicion of a key may rest on.
func (j keyJudge) noteSearches(key *pillarKey) {
	watch := j.Subject.Watch
	if watch.Touched() {
		return
	}
	watch.Searches(key.key)
	for part := range partsOf(key.key) {
		watch.Searches(part)
	}
	for name := range j.askedBeside(key) {
		if diag.IsSlip(key.key, name) {
			watch.Searches(name)
		}
	}
}

// markKeys lays the lookups over the keys, and returns the names that were found outside the pillar.
func (t *trial) markKeys() map[string]bool {
	byPlace := make(map[entryPlace][]*pillarKey, len(t.pillarKeys))
	for _, key := range t.pillarKeys {
		byPlace[key.entryPlace] = append(byPlace[key.entryPlace], key)
		key.read = t.lookups.found[key.entryPlace]
		for above := key.parent; key.read && above != nil; above = above.parent {
			above.entered = true
		}
	}
	for holder := range t.lookups.asked {
		for _, entry := range holder.Entries() {
			for _, key := range byPlace[placeOf(entry)] {
				key.holders = append(key.holders, holder)
			}
		}
	}
	elsewhere := map[string]bool{}
	for place := range t.lookups.found {
		elsewhere[place.key] = elsewhere[place.key] || byPlace[place] == nil
	}
	return elsewhere
}

// suspicion returns nil for a key that may be in use.
func (j keyJudge) suspicion(key *pillarKey) *diag.Error {
	isName := !strings.ContainsFunc(key.key, func(char rune) bool { return char != '-' && !isWordPart(char) })
	if key.read || len(key.holders) == 0 || !isName || !strings.ContainsFunc(key.key, unicode.IsLetter) || j.elsewhere[key.key] {
		return nil
	}
	// A key that holds an anchor is there to be referred to.
	if strings.Contains(key.pos.Source.Line(int(key.pos.Line)), ": &") {
		return nil
	}
	asked := j.askedBeside(key)
	warning := key.warning("nothing reads the pillar key %s")
	isMentioned := j.keys.words().hasBeyond(key.key, key.pos.Source.Name)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if j.isMeant(key, name, asked[name], isMentioned) {
			isValue, isPrinted := j.output()[plain(key.key)]
			if isValue || isPrinted && !isMentioned {
				return nil
			}
			return warning.Note("did you mean " + name + "? " + asked[name].String() + " reads that")
		}
	}
	isListed := slices.ContainsFunc([]string{"items", "iteritems", "keys", "values", "itervalues"}, func(method string) bool { return asked[method].Known() })
	if isMentioned || j.keys.words().composes(key.key) || isListed || key.entered || !j.isWhollyRendered() {
		return nil
	}
	if _, isPrinted := j.output()[plain(key.key)]; isPrinted {
		return nil
	}
	return warning
}

func (j keyJudge) askedBeside(key *pillarKey) map[string]diag.Pos {
	asked := map[string]diag.Pos{}
	for _, holder := range key.holders {
		for name, at := range j.lookups.asked[holder] {
			// The holders are in no order.
			if known := asked[name]; !known.Known() || at.String() < known.String() {
				asked[name] = at
			}
		}
	}
	return asked
}

// isMeant reports whether a key is a slip for a name that is asked for beside it. Where the formulas know both
// words, no template may ask for the key, or the name must stand in only one place.
func (j keyJudge) isMeant(key *pillarKey, name string, at diag.Pos, isMentioned bool) bool {
	const short, long = 3, 8
	if min(len(name), len(key.key)) < short || max(len(name), len(key.key)) > min(len(name), len(key.key))+short || !at.Known() {
		return false
	}
	isNear := diag.IsSlip(key.key, name) || len(name) >= long && diag.Nearest(key.key, slices.Values([]string{name})) != ""
	if !isNear || digitsOf(name) != digitsOf(key.key) {
		return false
	}
	written := j.tags.count(at.Source, name)
	if written == 0 || !isMentioned {
		return written > 0
	}
	isSet := slices.ContainsFunc(j.pillarKeys, func(other *pillarKey) bool {
		return other.parent == key.parent && other.step == key.step && other.key == name
	})
	isLone := written == 1 && !j.keys.words().hasBeyond(name, at.Source.Name)
	return diag.IsSlip(key.key, name) && !strings.EqualFold(key.key, name) && !isSet && (isLone || !j.isInTags(key.key))
}

// isInTags reports whether any template of the project has a word in its Jinja.
func (v *validation) isInTags(word string) bool {
	return slices.ContainsFunc(v.keys.sources(), func(source *diag.Source) bool {
		return strings.Contains(source.Text, word) && v.tags.count(source, word) > 0
	})
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(char rune) bool { return !unicode.IsDigit(char) }), "")
}

// isWhollyRendered is false if a template or some Python, which may take any key, has not run to its end.
func (t *trial) isWhollyRendered() bool {
	return !t.Subject.Piece && len(t.broken) == 0 && !slices.ContainsFunc(t.faults, func(f *fault) bool {
		return f.template != nil || f.code == NotChecked
	})
}

// outputWords returns the plain words of the states and of the files rendered. One that is only the name of an
// argument maps to false. What a state merely hands to its template is left out.
func (t *trial) outputWords() map[string]bool {
	words := map[string]bool{}
	add := func(text string) {
		for word := range wordsOf(text) {
			words[plain(word)] = true
		}
	}
	dumps := map[string]bool{}
	for _, chunk := range t.Job.Chunks() {
		// By custom, this SLS writes all of a formula's data to a file for its tests.
		if strings.HasSuffix(chunk.SLS, "._mapdata") {
			dumps[chunk.Name] = true
			continue
		}
		add(chunk.ID)
		for _, argument := range chunk.Arguments.Entries() {
			name := value.Text(argument.Key)
			if _, known := words[plain(name)]; !known {
				words[plain(name)] = false
			}
			if name != "context" && name != "defaults" {
				add(value.Text(argument.Value))
			}
			// These arguments, such as contents_pillar, take all that lies below a key.
			if strings.HasSuffix(name, "_pillar") {
				add(value.Text(value.OrNone(value.Lookup(t.Env.Pillar, value.Text(argument.Value), ":"))))
			}
		}
	}
	for name, text := range t.templates.texts {
		if !dumps[name] {
			add(text)
		}
	}
	return words
}

// plain undoes what templates do to a key as they print it.
func plain(word string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(word, "-", ""), "_", ""))
}
