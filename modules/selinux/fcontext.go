package selinux

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// FileRules give files their labels. Each goes by its pattern, after which stands its kind of file, if it is for one.
func FileRules() record.Kind[Label] {
	return record.Kind[Label]{Name: "SELinux file context", List: listFileRules}
}

// fileListing has the rules, and then the equivalences.
type fileListing string

func askFileRules(ctx context.Context, env *minion.Env) (fileListing, error) {
	return minion.Look(env, func(view host.View) (fileListing, error) {
		listing, err := tool.Ask(ctx, view, command("semanage", "fcontext", "--list", "--noheading"))
		return fileListing(listing), err
	})
}

func listFileRules(ctx context.Context, env *minion.Env) (map[string]Label, error) {
	listing, err := askFileRules(ctx, env)
	return parseFileRules(string(listing)), err
}

// parseFileRules reads lines of pattern, kind of file and label. The machine's own rules come last, and win.
func parseFileRules(listing string) map[string]Label {
	known := slices.Collect(maps.Values(fileKinds()))
	all := map[string]Label{}
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		if len(words) < 3 {
			continue
		}
		if kind := strings.Join(words[1:len(words)-1], " "); slices.Contains(known, kind) {
			all[ruleName(words[0], kind)] = ParseLabel(words[len(words)-1])
		}
	}
	return all
}

func fileKinds() map[string]string {
	return map[string]string{
		"a": "all files", "f": "regular file", "d": "directory", "c": "character device", "b": "block device",
		"s": "socket", "l": "symbolic link", "p": "named pipe",
	}
}

func ruleName(pattern, kind string) string { return strings.TrimSuffix(pattern+" "+kind, " all files") }

// FileRule is a rule as a state gives it.
type FileRule struct {
	Pattern string `salt:"name,required" doc:"A regular expression for whole paths, such as /srv/www(/.*)?."`
	Kind    string `salt:"filetype" default:"a" doc:"The kind of file, as a letter of find -type, or a for all."`
	Type    Name   `salt:"sel_type" doc:"The type, such as httpd_sys_content_t."`
	User    Name   `salt:"sel_user" doc:"The SELinux user."`
	Level   string `salt:"sel_level" doc:"The level or range, such as s0."`
}

func (r FileRule) Validate() error {
	switch {
	case fileKinds()[r.Kind] == "":
		return errors.New("filetype is one of the letters a, f, d, c, b, s, l and p")
	case len(strings.Fields(r.Pattern)) != 1 || strings.TrimSpace(r.Pattern) != r.Pattern:
		return errors.New(`a pattern of paths cannot be empty or hold white space; write \s for that`)
	}
	return nil
}

// Name is what the rule goes by among FileRules.
func (r FileRule) Name() string { return ruleName(r.Pattern, fileKinds()[r.Kind]) }

// Over returns the label that the rule gives in place of old, which may be nil.
func (r FileRule) Over(old *Label) Label {
	switch {
	case r.Type == noLabel:
		return Label{Type: noLabel}
	case old == nil || old.Type == noLabel:
		old = &Label{User: "system_u", Role: "object_r", Level: "s0"}
	}
	return Label{User: string(r.User), Type: string(r.Type), Level: r.Level}.Over(*old)
}

// settles reports whether old has the parts that are given.
func (r FileRule) settles(ctx context.Context, view host.View, old *Label) bool {
	if old == nil || !r.Type.Means(ctx, view, old.Type) {
		return false
	}
	r.Type = Name(old.Type)
	return r.Over(old) == *old
}

// Want is Over, and refuses a change below a directory that takes its labels from another.
func (r FileRule) Want(ctx context.Context, env *minion.Env, old *Label) (Label, error) {
	if r.settles(ctx, env.View(), old) {
		return *old, nil
	}
	listing, _ := askFileRules(ctx, env) // a simulated node has none
	for line := range strings.Lines(string(listing)) {
		alias, original, isEquivalence := strings.Cut(strings.TrimSpace(line), " = ")
		if rest, isBelow := strings.CutPrefix(r.Pattern, alias+"/"); isEquivalence && isBelow {
			return Label{}, fmt.Errorf("the policy labels %s as it does %s; write %s/%s", alias, original, original, rest)
		}
	}
	return r.Over(old), nil
}

// Find returns the label of the rule with this pattern and kind, if it also has the parts that are given.
func (r FileRule) Find(ctx context.Context, env *minion.Env) (*Label, error) {
	old, err := FileRules().Find(ctx, env, r.Name())
	if old == nil || r.Type != "" && !r.settles(ctx, env.View(), old) {
		return nil, err
	}
	return old, nil
}

// Put adds the rule, or changes old.
func (r FileRule) Put(ctx context.Context, h host.Host, old *Label) error {
	if r.Type == "" {
		return errors.New("a rule needs a sel_type")
	}
	argv := []string{"semanage", "fcontext", addOrModify(old != nil), "--ftype=" + r.Kind}
	argv = append(argv, r.options()...)
	argv = append(argv, "--", r.Pattern)
	r.keep(ctx, h)
	return FileRules().Become(ctx, h, map[string]*Label{r.Name(): new(r.Over(old))}, running(argv...))
}

// options spell the parts of the label that are given.
func (r FileRule) options() []string {
	options := []string{"--type=" + string(r.Type)}
	if r.User != "" {
		options = append(options, "--seuser="+string(r.User))
	}
	if r.Level != "" {
		options = append(options, "--range="+r.Level)
	}
	return options
}

func addOrModify(exists bool) string {
	return map[bool]string{true: "--modify", false: "--add"}[exists]
}

// Set is Put for a rule that may be there.
func (r FileRule) Set(ctx context.Context, env *minion.Env, h host.Host) error {
	old, err := FileRules().Find(ctx, env.On(h), r.Name())
	if err != nil || r.settles(ctx, h, old) {
		return err
	}
	return r.Put(ctx, h, old)
}

// Delete fails for a rule of the distribution's policy.
func (r FileRule) Delete(ctx context.Context, h host.Host) error {
	r.keep(ctx, h)
	remove := running("semanage", "fcontext", "--delete", "--ftype="+r.Kind, "--", r.Pattern)
	return FileRules().Become(ctx, h, map[string]*Label{r.Name(): nil}, remove)
}

type getFileRuleCall struct{ FileRule }

func (c getFileRuleCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	found, err := c.Find(ctx, env.On(h))
	if found == nil {
		return nil, err
	}
	described := value.NewDict().With("filespec", value.Str(c.Pattern)).With("filetype", value.Str(fileKinds()[c.Kind]))
	value.Update(described, found.unlike(Label{}), false)
	return described, nil
}

type addFileRuleCall struct{ FileRule }

func (c addFileRuleCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return ran(c.Set(ctx, env, h))
}

type deleteFileRuleCall struct{ FileRule }

func (c deleteFileRuleCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return ran(c.Delete(ctx, h))
}
