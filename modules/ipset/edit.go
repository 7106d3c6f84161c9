package ipset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
)

// Extras are the options that entries get, unless they have their own.
type Extras struct {
	Timeout  string `salt:"timeout" doc:"For how many seconds an entry stays."`
	Comment  string `salt:"comment" doc:"The entry's comment."`
	NoMatch  bool   `salt:"nomatch" doc:"Make it an exception within a larger network."`
	Packets  string `salt:"packets" doc:"Where the count of packets starts."`
	Bytes    string `salt:"bytes" doc:"Where the count of bytes starts."`
	SKBMark  string `salt:"skbmark" doc:"The mark that the target SET maps packets to."`
	SKBPrio  string `salt:"skbprio" doc:"Likewise the priority."`
	SKBQueue string `salt:"skbqueue" doc:"Likewise the queue."`
}

func (x Extras) pairs() []string {
	return appendGiven(nil, "timeout", x.Timeout, "packets", x.Packets, "bytes", x.Bytes,
		"skbmark", x.SKBMark, "skbprio", x.SKBPrio, "skbqueue", x.SKBQueue, "comment", x.Comment)
}

func (x Extras) Validate() error { return checkWords(x.pairs()) }

func (x Extras) complete(entry Entry) Entry {
	entry.options = slices.Clone(entry.options)
	if x.NoMatch && !slices.Contains(entry.options, "nomatch") {
		entry.options = append(entry.options, "nomatch")
	}
	for pair := range slices.Chunk(x.pairs(), 2) {
		if !slices.Contains(entry.options, pair[0]) {
			entry.options = append(entry.options, pair...)
		}
	}
	return entry
}

// Edit collects changes to one set, which Run makes with one process.
type Edit struct {
	Added, Removed []string

	env     *minion.Env
	name    Name
	set     Set
	entries map[string]Entry
	script  strings.Builder
}

// NewEdit takes a set as Sets has found it.
func NewEdit(env *minion.Env, name Name, set Set) *Edit {
	edit := &Edit{env: env, name: name, set: set, entries: map[string]Entry{}}
	for _, text := range set.Entries {
		entry := parseEntry(text)
		edit.entries[entry.element] = entry
	}
	return edit
}

// Has reports whether the set has all of an entry. As for ipset test, a network has each address in it.
func (e *Edit) Has(ctx context.Context, wanted Entry) (bool, error) {
	elements, err := e.set.elements(e.env, wanted.element)
	if errors.Is(err, errForeign) {
		return e.ask(ctx, wanted)
	}
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(elements, func(element string) bool {
		listed, found := e.entries[element]
		if found {
			return !listed.satisfies(wanted)
		}
		return len(wanted.options) > 0 || !e.covers(element)
	}), nil
}

func (e *Edit) covers(element string) bool {
	address, err := netip.ParseAddr(element)
	if err != nil || e.set.Type != "hash:net" {
		return false
	}
	for bits := address.BitLen() - 1; bits > 0; bits-- {
		if listed, found := e.entries[netip.PrefixFrom(address, bits).Masked().String()]; found {
			return !slices.Contains(listed.options, "nomatch")
		}
	}
	return false
}

func (e *Edit) ask(ctx context.Context, entry Entry) (bool, error) {
	view := e.env.View()
	_, found := e.entries[entry.element]
	if found || len(e.entries) == 0 || view.RunMode().IsOffline() {
		return found, nil
	}
	_, err := tool.Ask(ctx, view, tool.Command("ipset", "test", string(e.name), entry.element))
	_, foreseen := view.Recall(Sets().Thing(string(e.name)))
	if err != nil && !foreseen && !tool.Said(err, "is NOT in set") {
		return false, err
	}
	return err == nil, nil
}

func (e *Edit) Add(ctx context.Context, entry Entry, extras Extras) error {
	entry = extras.complete(entry)
	for option, feature := range map[string]string{
		"timeout": "timeout", "comment": "comment", "packets": "counters", "bytes": "counters",
		"skbmark": "skbinfo", "skbprio": "skbinfo", "skbqueue": "skbinfo",
	} {
		if _, has := e.set.option(feature); !has && entry.option(option) != "" {
			return fmt.Errorf("the set %s was created without %s, which the entry %s needs", e.name, feature, entry)
		}
	}
	has, err := e.Has(ctx, entry)
	if has || err != nil {
		return err
	}
	for _, element := range e.stored(entry) {
		e.entries[element] = Entry{element, entry.options}
	}
	e.Added = append(e.Added, entry.String())
	fmt.Fprintf(&e.script, "add %s %s\n", e.name, entry)
	return nil
}

func (e *Edit) stored(entry Entry) []string {
	elements, err := e.set.elements(e.env, entry.element)
	if err != nil {
		return []string{entry.element}
	}
	return elements
}

func (e *Edit) Delete(ctx context.Context, entry Entry) error {
	_, err := e.set.elements(e.env, entry.element)
	has := false
	if errors.Is(err, errForeign) {
		has, err = e.ask(ctx, entry)
	}
	if err != nil {
		return err
	}
	before := len(e.entries)
	for _, element := range e.stored(entry) {
		delete(e.entries, element)
	}
	if has || len(e.entries) < before {
		e.Removed = append(e.Removed, entry.element)
		fmt.Fprintf(&e.script, "del %s %s\n", e.name, entry.element)
	}
	return nil
}

func (e *Edit) Flush() {
	e.Removed = slices.Sorted(maps.Keys(e.entries))
	clear(e.entries)
	fmt.Fprintf(&e.script, "flush %s\n", e.name)
}

func (e *Edit) Run(ctx context.Context, h host.Host) error {
	set := Set{Type: e.set.Type, Options: e.set.Options}
	for _, element := range slices.Sorted(maps.Keys(e.entries)) {
		set.Entries = append(set.Entries, e.entries[element].String())
	}
	restore := host.Command{Argv: []string{"ipset", "-exist", "restore"}, Stdin: e.script.String()}
	return e.name.become(ctx, h, &set, restore)
}
