package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

// Grant is a line of authorized_keys. Any other line has no Key.
type Grant struct{ Options, Type, Key, Comment string }

// cutOutsideQuotes splits text at the first of the separators that is not between double quotes.
func cutOutsideQuotes(text, separators string) (before, after string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case strings.HasPrefix(text[i:], `\"`):
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && strings.IndexByte(separators, c) >= 0:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// parseGrant does not read the key itself, as ParseAuthorizedKey would: a line whose key the library does not
// know must still be found, so that it can be removed.
func parseGrant(line string) (g Grant) {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") {
		return Grant{}
	}
	if !isKeyType(line) {
		g.Options, line = cutOutsideQuotes(line, " \t")
	}
	g.Type, line = sysconf.CutWord(line)
	g.Key, g.Comment = sysconf.CutWord(line)
	if !isKeyType(g.Type) || g.Key == "" {
		return Grant{}
	}
	return g
}

func (g Grant) line() string {
	return strings.TrimLeft(g.Options+" "+g.Type+" "+g.Key+" "+g.Comment, " ")
}

// Details holds the arguments that complete a bare key.
type Details struct {
	Type    string   `salt:"enc" default:"ssh-rsa" doc:"The type of the key, such as ssh-ed25519. The type that the key itself states comes first."`
	Comment string   `salt:"comment" doc:"A comment after the key."`
	Options []string `salt:"options" doc:"The options of sshd that restrict the key, such as no-pty."`
}

// Grant reads a whole line, or a key with perhaps a comment. What the text says overrides the details.
func (d Details) Grant(text string) (Grant, error) {
	text = strings.TrimSpace(text)
	g := parseGrant(text)
	if g.Key == "" {
		g.Type = d.Type
		g.Key, g.Comment = sysconf.CutWord(text)
	}
	g.Options = cmp.Or(g.Options, strings.Join(d.Options, ","))
	g.Comment = cmp.Or(g.Comment, strings.TrimSpace(d.Comment))
	var err error
	g.Type, err = typeOf(g.Key, g.Type)
	if err != nil {
		return g, err
	}
	if err := cmp.Or(sysconf.OneLine("a key, its options or its comment", g.line()), checkKey(g.Key)); err != nil {
		return g, err
	}
	if parseGrant(g.line()) != g {
		return g, errors.New("options must close their quotes, and hold blanks only between quotes")
	}
	return g, nil
}

// Fetch reads the keys of a source. Those without options of their own get the options of the details.
func (d Details) Fetch(ctx context.Context, env *minion.Env, source string) (grants []Grant, err error) {
	content, err := cp.Fetch(ctx, env, source)
	if err != nil {
		return nil, err
	}
	text, err := cp.Load(content)
	if err != nil {
		return nil, err
	}
	for i, line := range file.SplitLines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		grant, err := Details{Options: d.Options}.Grant(line)
		if parseGrant(line).Key == "" {
			err = errors.New("expected the type of a key, and the key")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", cp.Redact(source), i+1, err)
		}
		grants = append(grants, grant)
	}
	if grants == nil {
		return nil, fmt.Errorf("%s holds no keys", cp.Redact(source))
	}
	return grants, nil
}

// KeysFile is the argument that names a user's authorized keys.
type KeysFile struct {
	Config string `salt:"config" default:".ssh/authorized_keys" doc:"The file, relative to the user's home. %u stands for the user, and %h for the home."`
}

// Authorized is the keys that may log in as one user.
type Authorized struct {
	*sysconf.Table[Grant]
	user *host.User
}

// Read reads a user's file.
func (k KeysFile) Read(env *minion.Env, name string) (Authorized, error) {
	user, err := lookUp(env.View(), name)
	if err != nil {
		return Authorized{}, err
	}
	if strings.Contains(strings.NewReplacer("%%", "", "%u", "", "%h", "").Replace(k.Config), "%") {
		return Authorized{}, fmt.Errorf("config may hold only the tokens %%u, %%h and %%%%: %s", k.Config)
	}
	path, err := locate(user, strings.NewReplacer("%%", "%", "%u", user.Name, "%h", user.Home).Replace(k.Config))
	if err != nil {
		return Authorized{}, err
	}
	table, err := sysconf.Read(env, path, parseGrant)
	return Authorized{table, user}, err
}

// Outcome is what adding keys did. A stronger one sorts later.
type Outcome uint8

const (
	NoChange Outcome = iota
	New
	Replaced
)

// Distinct keeps the last grant of each key, since two would replace each other on every run.
func Distinct(grants []Grant) (distinct []Grant) {
	last := map[string]int{}
	for i, grant := range grants {
		last[grant.Key] = i
	}
	for i, grant := range grants {
		if last[grant.Key] == i {
			distinct = append(distinct, grant)
		}
	}
	return distinct
}

// Set makes each grant the only line of its key.
func (a Authorized) Set(grants ...Grant) (outcome Outcome) {
	for _, grant := range Distinct(grants) {
		sameKey := func(g *Grant) bool { return g.Key == grant.Key }
		switch old := a.Select(sameKey); {
		case old == nil:
			a.Append(grant.line())
			outcome = max(outcome, New)
		case slices.ContainsFunc(old, func(g Grant) bool { return g != grant }):
			first := a.Index(sameKey)
			a.Delete(sameKey)
			a.Splice(first, first, grant.line())
			outcome = Replaced
		}
	}
	return outcome
}

// Remove removes every line of these keys, and reports whether there was any.
func (a Authorized) Remove(grants ...Grant) bool {
	return a.Delete(func(g *Grant) bool {
		return g.Key != "" && slices.ContainsFunc(grants, func(doomed Grant) bool { return doomed.Key == g.Key })
	})
}

// Save writes the edits.
func (a Authorized) Save(h host.Host) error { return save(h, a.Table, a.user) }
