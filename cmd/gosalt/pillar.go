package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"gosalt/engine/project"

	"github.com/spf13/cobra"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

type pillarCommand struct{ offlineFlags }

func newPillarCommand() *cobra.Command {
	p := &pillarCommand{}
	command := &cobra.Command{
		Use:   "pillar [KEY]",
		Short: "Show the resolved pillar",
		Long: "Show the pillar, or one key of it such as a:b:c.\n" +
			"Without --node, or with a glob, nodes are grouped by value.",
		Example: examples(
			"gosalt pillar --node web1  # all of one node's",
			"gosalt pillar web:port     # one key, on every node",
		),
		Args: takes(0, 1),
		RunE: p.run,
	}
	p.register(command, "text", "json")
	return command
}

// valueGroup is the nodes that have one value, which is masked, or nil if they lack the key.
type valueGroup struct {
	nodes []string
	value value.Value
	// identity tells values apart even by their secrets.
	identity               [sha256.Size]byte
	missing, err, warnings error
}

func (p *pillarCommand) run(command *cobra.Command, words []string) error {
	project, err := p.open(command, false)
	if err != nil {
		return err
	}
	names, err := project.SelectAll(p.node)
	if err != nil {
		return err
	}
	each := make([]valueGroup, len(names))
	err = sim.Each(command.Context(), names, nil, func(ctx context.Context, i int, name string) error {
		each[i] = p.lookUp(ctx, project, name, strings.Join(words, ""))
		return nil
	})
	if err != nil {
		return err
	}
	groups, warnings, err := groupValues(each)
	printFaults(command.ErrOrStderr(), "warning: ", diag.Split(warnings))
	switch {
	case len(groups) == 0:
		return err
	case len(groups) == 1 && groups[0].value == nil:
		return cmp.Or(err, groups[0].missing)
	case len(names) == 1 && !pattern.IsGlob(p.node) && (p.node != "" || len(project.Names()) == 0):
		return p.print(command, func() string { return sim.YAML(groups[0].value) }, func() value.Value { return groups[0].value })
	}
	return cmp.Or(p.print(command, func() string { return groupsText(groups) }, func() value.Value { return groupsData(groups) }), err)
}

func (p *pillarCommand) lookUp(ctx context.Context, project *project.Project, name, key string) valueGroup {
	subject := sim.StartRendering(ctx, project, name, p.os)
	found := valueGroup{nodes: []string{name}, err: subject.Err()}
	if found.err == nil {
		var entry value.Entry
		entry, found.missing = subject.Entry(key)
		found.value, found.warnings = sim.Masked(subject.Secrets, key, entry.Value), subject.Warnings()
		if entry.Value != nil {
			found.identity = sha256.Sum256([]byte(value.Repr(entry.Value)))
		}
	}
	return found
}

func groupValues(each []valueGroup) (groups []*valueGroup, warnings, err error) {
	var faults, passed reclass.FaultSet
	byValue := map[[sha256.Size]byte]*valueGroup{}
	for i, one := range each {
		faults.Add(one.nodes[0], one.err)
		passed.Add(one.nodes[0], one.warnings)
		switch group := byValue[one.identity]; {
		case one.err != nil:
		case group != nil:
			group.nodes = append(group.nodes, one.nodes[0])
		default:
			byValue[one.identity], groups = &each[i], append(groups, &each[i])
		}
	}
	return groups, passed.Err(), faults.Err()
}

func groupsText(groups []*valueGroup) string {
	const named = 6
	texts := make([]string, len(groups))
	for i, group := range groups {
		texts[i] = fmt.Sprintf("%s: %s\n%s", phrase.Count(len(group.nodes), "node"), phrase.Some(group.nodes, named),
			sim.Indent("  ", cmp.Or(sim.YAML(group.value), "(not set)\n")))
	}
	return strings.Join(texts, "\n")
}

func groupsData(groups []*valueGroup) value.Value {
	list := value.NewList()
	for _, group := range groups {
		data := value.NewDict().With("nodes", value.Strings(group.nodes))
		list.Append(data)
		if group.value != nil {
			data.With("value", group.value)
		}
	}
	return list
}
