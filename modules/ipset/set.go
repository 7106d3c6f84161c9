package ipset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

type Set struct {
	Type string `json:"type"`
	// Options are the words after the type, such as "family inet timeout 60".
	Options string `json:"options,omitempty"`
	// Entries are as ipset save prints them, such as `192.0.2.0/24 comment "office"`.
	Entries []string `json:"entries,omitempty"`
}

func Sets() record.Kind[Set] {
	list := func(ctx context.Context, env *minion.Env) (map[string]Set, error) {
		listing, err := tool.Ask(ctx, env.View(), tool.Command("ipset", "save"))
		return parseSets(listing), err
	}
	return record.Kind[Set]{Name: "IP set", List: list}
}

func parseSets(listing string) map[string]Set {
	sets := map[string]Set{}
	for line := range strings.Lines(listing) {
		verb, rest := sysconf.CutWord(strings.TrimSpace(line))
		name, rest := sysconf.CutWord(rest)
		set := sets[name]
		switch verb {
		case "create":
			set.Type, set.Options = sysconf.CutWord(rest)
		case "add":
			set.Entries = append(set.Entries, rest)
		default:
			continue
		}
		sets[name] = set
	}
	return sets
}

// option returns the word after an option's name.
func (s Set) option(name string) (text string, has bool) {
	words := strings.Fields(s.Options)
	at := slices.Index(words, name)
	if at < 0 {
		return "", false
	}
	return append(words, "")[at+1], true
}

type Name string

func (n *Name) DecodeArg(given value.Value) error {
	const longest = 31
	*n = Name(value.Text(given))
	if len(*n) > longest || strings.Contains(string(*n), `"`) {
		return fmt.Errorf("the name of a set has at most %d characters and no quotes, unlike %s", longest, *n)
	}
	return sysconf.OneWord("a set", string(*n))
}

// Family is ipset's word: inet or inet6.
type Family string

func (f *Family) DecodeArg(given value.Value) error {
	known := map[string]Family{"ipv4": "inet", "ip4": "inet", "ipv6": "inet6", "ip6": "inet6"}
	*f = known[value.Text(given)]
	if *f == "" {
		return fmt.Errorf("%s is neither ipv4 nor ipv6", value.Repr(given))
	}
	return nil
}

// Spec says how a set is created.
type Spec struct {
	Name     Name   `salt:"name,required" doc:"The set."`
	Type     string `salt:"set_type,required" doc:"Such as hash:ip, hash:net,port, bitmap:port or list:set."`
	Family   Family `salt:"family" default:"ipv4" doc:"ipv4 or ipv6."`
	Comment  bool   `salt:"comment" doc:"Let entries have comments."`
	Counters bool   `salt:"counters" doc:"Count the packets of each entry."`
	SKBInfo  bool   `salt:"skbinfo" doc:"Let entries have a mark, a priority and a queue."`
	Range    string `salt:"range" doc:"What a bitmap can hold."`
	Timeout  string `salt:"timeout" doc:"For how many seconds an entry stays by default; 0 is for ever."`
	HashSize string `salt:"hashsize" doc:"The first size of a hash."`
	MaxElem  string `salt:"maxelem" doc:"How many entries a hash can hold."`
	Netmask  string `salt:"netmask" doc:"Store networks of this prefix length in place of addresses."`
	MarkMask string `salt:"markmask" doc:"The bits of a mark that count."`
	Size     string `salt:"size" doc:"How many sets a list can hold."`
}

func (s Spec) Validate() error {
	types := strings.Fields(`bitmap:ip bitmap:ip,mac bitmap:port hash:ip hash:mac hash:ip,mac hash:ip,mark hash:ip,port
		hash:ip,port,ip hash:ip,port,net hash:net hash:net,net hash:net,iface hash:net,port hash:net,port,net list:set`)
	if !slices.Contains(types, s.Type) {
		return diag.Errorf(diag.Pos{}, "set_type: there is no type %s", s.Type).Suggest(s.Type, slices.Values(types))
	}
	if strings.HasPrefix(s.Type, "bitmap:") && s.Range == "" {
		return fmt.Errorf("a set of the type %s needs a range", s.Type)
	}
	return sysconf.OneWord("an option", s.words()...)
}

func (s Spec) words() (words []string) {
	if strings.HasPrefix(s.Type, "hash:") && s.Type != "hash:mac" {
		words = append(words, "family", string(s.Family))
	}
	words = appendGiven(words, "range", s.Range, "timeout", s.Timeout, "hashsize", s.HashSize, "maxelem", s.MaxElem,
		"netmask", s.Netmask, "markmask", s.MarkMask, "size", s.Size)
	flags := map[string]bool{"comment": s.Comment, "counters": s.Counters, "skbinfo": s.SKBInfo}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		if flags[flag] {
			words = append(words, flag)
		}
	}
	return words
}

// appendGiven takes names and values in turn, and skips a pair without a value.
func appendGiven(words []string, pairs ...string) []string {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			words = append(words, pair...)
		}
	}
	return words
}

// Empty is the set as Create leaves it.
func (s Spec) Empty() Set { return Set{Type: s.Type, Options: strings.Join(s.words(), " ")} }

func (s Spec) Create(ctx context.Context, h host.Host) error {
	empty := s.Empty()
	argv := append([]string{"ipset", "create", string(s.Name), s.Type}, s.words()...)
	return s.Name.become(ctx, h, &empty, tool.Command(argv...))
}

// Destroy leaves a set whole that a rule still uses.
func (n Name) Destroy(ctx context.Context, h host.Host) error {
	return n.become(ctx, h, nil, tool.Command("ipset", "destroy", string(n)))
}

func (n Name) become(ctx context.Context, h host.Host, set *Set, command host.Command) error {
	h.Keep(ctx, Sets().Thing(string(n)), func() (host.Reversal, error) { return n.reversal(ctx, h) })
	return Sets().Become(ctx, h, map[string]*Set{string(n): set}, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, command)
		return err
	})
}

// reversal looks past the timeouts and counters of entries.
func (n Name) reversal(ctx context.Context, view host.View) (host.Reversal, error) {
	list := tool.Command("ipset", "save", string(n), "-sorted")
	reversal := host.Reversal{Look: host.Action{Command: &list}, Pick: `(?m)^\S+ \S+ \S+| comment ".*"| nomatch`, Access: true}
	reversal.Back = host.Running(tool.Command("ipset", "destroy", string(n)))
	saved, err := tool.Ask(ctx, view, list)
	if tool.Said(err, "does not exist") {
		return reversal, nil
	}
	// A set that a rule uses cannot be destroyed, and is emptied.
	reversal.Back[0].MayFail = true
	create, entries, _ := strings.Cut(saved, "\n")
	restore := tool.Command("ipset", "-exist", "restore")
	restore.Stdin = create + "\nflush " + string(n) + "\n" + entries + "\n"
	reversal.Back = append(reversal.Back, host.Running(restore)...)
	return reversal, err
}
