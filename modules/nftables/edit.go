package nftables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// Address says which table is meant, and perhaps which chain.
type Address struct {
	Family       Family
	Table, Chain Name
}

// TableName is that of the table's record.
func (a Address) TableName() string { return string(a.Family) + " " + string(a.Table) }

func (a Address) String() string { return strings.TrimSpace(a.TableName() + " " + string(a.Chain)) }

// Edit is a change of one table, which Run makes in one transaction. Each method plans all of an edit.
type Edit struct {
	// Commands are nft's, and empty if there is nothing to do. Removed names the rules that go.
	Commands, Removed []string

	env *minion.Env
	at  Address
	// table and chain are copies, or nil if there is none.
	table *Table
	chain *Chain
	// twins are the rules that one which is added must not turn out to be.
	twins []Rule
	// back takes only this edit back. It is nil for one that removes something.
	back *host.Command
}

func NewEdit(ctx context.Context, env *minion.Env, at Address) (*Edit, error) {
	table, err := Tables().Find(ctx, env, at.TableName())
	if err != nil {
		return nil, err
	}
	edit := &Edit{env: env, at: at}
	if table == nil {
		return edit, nil
	}
	edit.table = &Table{slices.Clone(table.Chains)}
	if index := slices.IndexFunc(table.Chains, func(chain Chain) bool { return chain.Name == at.Chain }); index >= 0 {
		edit.chain = &edit.table.Chains[index]
	}
	return edit, nil
}

// Need fails unless the table exists, and the chain if there is one in the address.
func (e *Edit) Need() error {
	if e.table == nil || e.chain == nil && e.at.Chain != "" {
		return e.lacking()
	}
	return nil
}

func (e *Edit) lacking() error {
	thing := Tables().Thing(e.at.TableName())
	if e.table == nil {
		return host.Lacks(thing, "the %s does not exist", thing)
	}
	return host.Lacks(thing, "the %s has no chain %s", thing, e.at.Chain)
}

func (e *Edit) say(format string, operands ...any) {
	e.Commands = append(e.Commands, fmt.Sprintf(format, operands...))
}

func (e *Edit) NewTable() error {
	if e.table == nil {
		e.table = &Table{}
		e.say("add table %s", e.at)
	}
	return nil
}

func (e *Edit) DeleteTable() error {
	if e.table != nil {
		e.empty()
		e.table = nil
		e.say("delete table %s", e.at)
	}
	return nil
}

// Base makes a chain a base chain, unless it is zero.
type Base struct {
	Type     Name `salt:"table_type" doc:"For a base chain: filter, nat or route."`
	Hook     Name `salt:"hook" doc:"For a base chain: such as input."`
	Priority Text `salt:"priority" doc:"For a base chain: such as 0."`
}

func (b Base) Validate() error {
	if b != (Base{}) && (b.Type == "" || b.Hook == "" || b.Priority == "") {
		return errors.New("a base chain needs all of table_type, hook and priority")
	}
	return nil
}

func (e *Edit) NewChain(ctx context.Context, base Base) error {
	switch {
	case e.table == nil:
		return e.lacking()
	case e.chain != nil:
		return nil
	}
	chain := Chain{Name: e.at.Chain}
	if base == (Base{}) {
		e.say("add chain %s", e.at)
	} else {
		chain.Hook = fmt.Sprintf("type %s hook %s priority %s", base.Type, base.Hook, base.Priority)
		chain.Policy = "accept"
		e.say("add chain %s { %s; }", e.at, chain.Hook)
	}
	e.table.Chains = append(e.table.Chains, chain)
	e.back = new(tool.Command("nft", fmt.Sprint("delete chain ", e.at)))
	return e.check(ctx)
}

func (e *Edit) DeleteChain() error {
	if e.chain == nil {
		return nil
	}
	name := string(e.at.Chain)
	for _, other := range e.table.Chains {
		for _, rule := range other.Rules {
			text := meaning(e.env, rule.Text)
			if strings.HasSuffix(text, "jump "+name) || strings.HasSuffix(text, "goto "+name) {
				return fmt.Errorf("the chain %s is in use; first delete from %s the rule %s", name, other.Name,
					rule.Text)
			}
		}
	}
	e.empty()
	e.table.Chains = slices.DeleteFunc(e.table.Chains, func(chain Chain) bool { return chain.Name == e.at.Chain })
	e.say("flush chain %s", e.at)
	e.say("delete chain %s", e.at)
	return nil
}

// empty takes the rules out of the chain, or without one out of all.
func (e *Edit) empty() {
	for i, chain := range e.table.Chains {
		if e.at.Chain != "" && chain.Name != e.at.Chain {
			continue
		}
		for _, rule := range chain.Rules {
			e.Removed = append(e.Removed, string(chain.Name)+": "+rule.Text)
		}
		e.table.Chains[i].Rules = nil
	}
}

func (e *Edit) Flush() error {
	if err := e.Need(); err != nil {
		return err
	}
	e.empty()
	switch {
	case e.Removed == nil:
	case e.at.Chain == "":
		e.say("flush table %s", e.at)
	default:
		e.say("flush chain %s", e.at)
	}
	return nil
}

type Policy string

func (p *Policy) DecodeArg(given value.Value) error {
	*p = Policy(strings.ToLower(value.Text(given)))
	if *p != "accept" && *p != "drop" {
		return fmt.Errorf("%s is neither accept nor drop", value.Repr(given))
	}
	return nil
}

func (e *Edit) SetPolicy(policy Policy) error {
	switch {
	case e.chain == nil:
		return e.lacking()
	case e.chain.Hook == "":
		return fmt.Errorf("%s is no base chain, and only those have a policy", e.at)
	case e.chain.Policy != string(policy):
		const setting = "add chain %s { %s; policy %s; }"
		e.back = new(tool.Command("nft", fmt.Sprintf(setting, e.at, e.chain.Hook, e.chain.Policy)))
		e.chain.Policy = string(policy)
		e.say(setting, e.at, e.chain.Hook, policy)
	}
	return nil
}

func (e *Edit) is(text string) func(Rule) bool {
	wanted := meaning(e.env, text)
	return func(rule Rule) bool { return meaning(e.env, rule.Text) == wanted }
}

func (e *Edit) Has(ctx context.Context, rule string) bool {
	return e.chain != nil && slices.ContainsFunc(e.chain.Rules, e.is(e.spell(ctx, rule)))
}

// spell returns a rule as the chain would list it. nft tells that only of one that it has added, so it adds it in a
// network namespace that ends with it. Where that fails, as for a named set or a host name, the rule stays as it is.
func (e *Edit) spell(ctx context.Context, rule string) string {
	view := e.env.View()
	if view.RunMode().IsOffline() || len(e.chain.Rules) == 0 || slices.ContainsFunc(e.chain.Rules, e.is(rule)) {
		return rule
	}
	script := "add table " + e.at.TableName()
	for _, chain := range e.table.Chains {
		if chain.Name == e.at.Chain || slices.Contains(strings.Fields(rule), string(chain.Name)) {
			script += fmt.Sprintf("; add chain %s %s", e.at.TableName(), chain.Name)
		}
	}
	script += fmt.Sprintf("; add rule %s %s", e.at, rule)
	echo, _ := tool.Ask(ctx, view, tool.Command("unshare", "--net", "nft", "--echo", "--handle", "--", script))
	return cmp.Or(e.echoed(echo).Text, rule)
}

// echoed returns the rule that nft --echo says it has added, or a zero one.
func (e *Edit) echoed(echo string) Rule {
	_, line, _ := strings.Cut(echo, " rule "+e.at.String()+" ")
	line, _, _ = strings.Cut(line, "\n")
	if word, rest := sysconf.CutWord(line); word == "position" || word == "handle" {
		_, line = sysconf.CutWord(rest)
	}
	return parseRule(line)
}

// Places for Add that are no handle.
const (
	First = 0
	Last  = -1
)

// Add puts a rule before the one with a handle, unless the chain has it.
func (e *Edit) Add(ctx context.Context, rule string, before int) error {
	if e.chain == nil {
		return e.lacking()
	}
	if e.Has(ctx, rule) {
		return nil
	}
	e.twins = e.chain.Rules
	e.back = new(deletingNewer(e.at, e.twins))
	index := 0
	switch before {
	case Last:
		index = len(e.twins)
		e.say("add rule %s %s", e.at, rule)
	case First:
		e.say("insert rule %s %s", e.at, rule)
	default:
		// A simulation cannot know the handles of its own rules.
		index = slices.IndexFunc(e.twins, func(other Rule) bool { return other.Handle == before || other.Handle == 0 })
		if index < 0 {
			return fmt.Errorf("position is a handle, as nft --handle lists it, and %s has no handle %d", e.at, before)
		}
		e.say("insert rule %s position %d %s", e.at, before, rule)
	}
	e.chain.Rules = slices.Insert(slices.Clone(e.twins), index, Rule{Text: rule})
	return e.check(ctx)
}

// check lets a preview fail on a rule or a chain that nft would refuse. What only the preview has made is unknown to nft.
func (e *Edit) check(ctx context.Context) error {
	view := e.env.View()
	if view.RunMode() != host.Preview {
		return nil
	}
	_, err := tool.Ask(ctx, view, e.command("--check"))
	_, foreseen := view.Recall(Tables().Thing(e.at.TableName()))
	isUnknown := errors.Is(err, fs.ErrNotExist) || tool.Said(err, "No such file or directory")
	if isUnknown && (foreseen || len(view.Unforeseen()) > 0) {
		return nil
	}
	return err
}

// Delete removes every copy of a rule, or without one the rule with a handle.
func (e *Edit) Delete(ctx context.Context, text string, handle int) error {
	if e.chain == nil {
		return nil
	}
	goes := func(rule Rule) bool { return rule.Handle == handle }
	if text != "" {
		goes = e.is(e.spell(ctx, text))
	}
	for _, rule := range e.chain.Rules {
		if goes(rule) {
			e.Removed = append(e.Removed, string(e.at.Chain)+": "+rule.Text)
			e.say("delete rule %s handle %d", e.at, rule.Handle)
		}
	}
	e.chain.Rules = slices.DeleteFunc(slices.Clone(e.chain.Rules), goes)
	return nil
}

func (e *Edit) command(options ...string) host.Command {
	return tool.Command(slices.Concat([]string{"nft"}, options, []string{"--", strings.Join(e.Commands, "; ")})...)
}

// Run reports whether anything has changed. A rule that is there in a spelling which spell could not find
// shows only in nft's echo, and is then taken out again.
func (e *Edit) Run(ctx context.Context, h host.Host) (changed bool, err error) {
	changed = true
	e.keep(ctx, h)
	run := func(ctx context.Context, h host.Host) error {
		echo, err := tool.Run(ctx, h, e.command("--echo", "--handle"))
		added := e.echoed(echo)
		if err != nil || added.Handle == 0 || !slices.ContainsFunc(e.twins, e.is(added.Text)) {
			return err
		}
		changed = false
		_, err = tool.Run(ctx, h, tool.Command("nft", fmt.Sprintf("delete rule %s handle %d", e.at, added.Handle)))
		return err
	}
	if err := Tables().Become(ctx, h, map[string]*Table{e.at.TableName(): e.table}, run); err != nil {
		return false, err
	}
	return changed, nil
}
