package value

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"gosalt/internal/diag"
)

// scanLimit is the size up to which scanning the keys beats hashing them.
const scanLimit = 12

// Entry is a key of a Dict, its value, and where the key was written.
type Entry struct {
	Key, Value Value
	Pos        diag.Pos
}

// Dict is Python's dict: it keeps the order of insertion, and 1, 1.0 and True are one key.
// The zero Dict is empty, and so is a nil *Dict when read. Any number of goroutines may read one
// that is not lazy.
type Dict struct {
	entries []Entry
	// index is built by the first lookup that needs it, as most dicts are only built and printed.
	index  atomic.Pointer[keyIndex]
	filler Filler
	// watcher is nil unless Watch has set it.
	watcher func(key Value)
	// Ordered marks Python's OrderedDict, which Salt prints and dumps differently.
	Ordered bool
}

// keyIndex gives the place of each key, by its hashKey.
type keyIndex struct {
	places map[string]int
	// drift counts the deletions that have since moved entries forward, so that not each needs a new index.
	drift int
}

// Filler computes the entries of a lazy Dict. It returns each entry at most once.
type Filler interface {
	// Fill returns the entry for key, if there is one, and any that were found along with it.
	Fill(key string) []Entry
	// FillAll returns the rest.
	FillAll() []Entry
}

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// DictOf returns a dict that owns entries, whose keys must be distinct.
func DictOf(entries []Entry) *Dict { return &Dict{entries: entries} }

// NewLazyDict returns a dict that asks filler for what it lacks. Keys that are set take precedence.
func NewLazyDict(filler Filler) *Dict { return &Dict{filler: filler} }

func (*Dict) Type() string { return "dict" }

// IsLazy reports whether listing the entries would compute some.
func (d *Dict) IsLazy() bool { return d != nil && d.filler != nil }

// Watch has heard called with each key that is looked up in d, and with nil whenever d is counted, listed or copied.
func (d *Dict) Watch(heard func(key Value)) {
	earlier := d.watcher
	d.watcher = heard
	if earlier != nil {
		d.watcher = func(key Value) {
			earlier(key)
			heard(key)
		}
	}
}

func (d *Dict) Len() int { return len(d.Entries()) }

// Entries returns the dict's own storage, in order. A caller may replace a Value, but no Key.
func (d *Dict) Entries() []Entry {
	if d == nil {
		return nil
	}
	if d.watcher != nil {
		d.watcher(nil)
	}
	if d.filler != nil {
		d.adopt(d.filler.FillAll())
	}
	return d.entries
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(key, item Value) bool) {
		for _, entry := range d.Entries() {
			if !yield(entry.Key, entry.Value) {
				return
			}
		}
	}
}

// Names yields the keys as text.
func (d *Dict) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range d.All() {
			if !yield(Text(key)) {
				return
			}
		}
	}
}

// Get returns the value of key, or nil.
func (d *Dict) Get(key Value) Value { return d.Entry(key).Value }

// Field returns the value of a string key, or nil.
func (d *Dict) Field(name string) Value {
	if i := d.locateName(name); i >= 0 {
		return d.entries[i].Value
	}
	return nil
}

// Entry returns the entry of key, or the zero Entry.
func (d *Dict) Entry(key Value) Entry {
	if i := d.locate(key); i >= 0 {
		return d.entries[i]
	}
	return Entry{}
}

// Set gives key a value. The key must be Hashable.
func (d *Dict) Set(key, item Value) { d.Put(Entry{Key: key, Value: item}) }

// With sets a string key and returns d, for building a result in one expression.
func (d *Dict) With(name string, item Value) *Dict {
	d.Set(Str(name), item)
	return d
}

// Put sets an entry. A key that exists keeps its place in the order.
func (d *Dict) Put(entry Entry) {
	if i := d.find(entry.Key); i >= 0 {
		d.entries[i].Value, d.entries[i].Pos = entry.Value, entry.Pos
		return
	}
	d.push(entry)
}

// Delete removes key and returns its value, or nil.
func (d *Dict) Delete(key Value) Value {
	if name, ok := key.(Str); ok && d != nil && d.filler != nil {
		d.adopt(d.filler.Fill(string(name))) // or a key that was set would come back when it is computed
	}
	i := d.locate(key)
	if i < 0 {
		return nil
	}
	removed := d.entries[i]
	if index := d.index.Load(); index != nil {
		delete(index.places, hashKey(removed.Key))
		if i < len(d.entries)-1 {
			index.drift++
		}
		if index.drift*index.drift > len(d.entries) {
			d.index.Store(nil)
		}
	}
	d.entries = slices.Delete(d.entries, i, i+1)
	return removed.Value
}

// Clear removes every entry.
func (d *Dict) Clear() {
	d.entries, d.filler = nil, nil
	d.index.Store(nil)
}

// Copy returns a shallow copy.
func (d *Dict) Copy() *Dict {
	return &Dict{entries: slices.Clone(d.Entries()), Ordered: d != nil && d.Ordered}
}

func (d *Dict) push(entry Entry) {
	if index := d.index.Load(); index != nil {
		index.places[hashKey(entry.Key)] = len(d.entries)
	}
	d.entries = append(d.entries, entry)
}

func (d *Dict) adopt(entries []Entry) {
	for _, entry := range entries {
		if d.find(entry.Key) < 0 {
			d.push(entry)
		}
	}
}

// locate is find, after giving a lazy dict the chance to compute the key.
func (d *Dict) locate(key Value) int {
	if name, ok := key.(Str); ok {
		return d.locateName(string(name))
	}
	if d == nil {
		return -1
	}
	if d.watcher != nil {
		d.watcher(key)
	}
	return d.find(key)
}

func (d *Dict) locateName(name string) int {
	if d == nil {
		return -1
	}
	if d.watcher != nil {
		d.watcher(Str(name))
	}
	i := d.findName(name)
	if i < 0 && d.filler != nil {
		d.adopt(d.filler.Fill(name))
		return d.findName(name)
	}
	return i
}

func (d *Dict) find(key Value) int {
	if name, ok := key.(Str); ok {
		return d.findName(string(name))
	}
	if len(d.entries) > scanLimit {
		return d.findHashed(hashKey(key))
	}
	return slices.IndexFunc(d.entries, func(entry Entry) bool { return Equal(entry.Key, key) })
}

func (d *Dict) findName(name string) int {
	if len(d.entries) > scanLimit {
		return d.findHashed(name)
	}
	for i := range d.entries {
		if key, ok := d.entries[i].Key.(Str); ok && string(key) == name {
			return i
		}
	}
	return -1
}

func (d *Dict) findHashed(hash string) int {
	index := d.index.Load()
	if index == nil {
		built := make(map[string]int, len(d.entries))
		for i, entry := range d.entries {
			built[hashKey(entry.Key)] = i
		}
		index = &keyIndex{places: built}
		d.index.Store(index)
	}
	i, ok := index.places[hash]
	if !ok {
		return -1
	}
	i = min(i, len(d.entries)-1)
	for index.drift > 0 && hashKey(d.entries[i].Key) != hash {
		i--
	}
	return i
}

// hashKey is equal for equal keys. Those of other types than Str start with a byte that is not UTF-8.
func hashKey(key Value) string {
	const other = "\xff"
	switch key := key.(type) {
	case Str:
		return string(key)
	case Bool:
		number, _ := AsInt(key)
		return hashKey(Int(number))
	case Float:
		if number := float64(key); number == math.Trunc(number) && !math.IsInf(number, 0) {
			whole, _ := big.NewFloat(number).Int(nil)
			return other + whole.String()
		}
	case Time:
		key.Time = key.UTC()
		return other + Repr(key)
	case *Tuple:
		var parts strings.Builder
		for _, item := range key.Items {
			part := hashKey(item)
			parts.WriteString(strconv.Itoa(len(part)) + ":" + part)
		}
		return other + "(" + parts.String()
	}
	return other + Repr(key)
}

// maxKeyItems is the most items in a tuple that is a key, with those of the tuples inside it.
const maxKeyItems = 10_000

// Hashable reports whether v can be a key or a member of a set.
func Hashable(v Value) bool {
	budget := maxKeyItems
	return hashable(v, &budget)
}

func hashable(v Value, budget *int) bool {
	switch v := v.(type) {
	case *List, *Dict, *Set:
		return false
	case *Tuple:
		*budget -= len(v.Items)
		return *budget >= 0 && !slices.ContainsFunc(v.Items, func(item Value) bool { return !hashable(item, budget) })
	}
	return true
}
