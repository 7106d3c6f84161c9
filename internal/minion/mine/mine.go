// Package mine supplies what other nodes have published, for mine.get.
package mine

import (
	"sync"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion/target"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// Query asks the nodes that a target matches for the answer of one mine function.
type Query struct {
	// Kind is the kind of target, such as glob or compound. The names of a list are joined by commas.
	Target, Kind, Function string
}

// Source answers queries. It sees each one that a run makes, and is safe for concurrent use.
type Source interface {
	// Get maps the name of each node that has an answer to that answer. The caller owns the result.
	Get(Query) (*value.Dict, error)
}

// Node is what one node has published, with the data that targets match on.
type Node struct {
	ID      string
	Answers *value.Dict `salt:"mine" doc:"The answer of each mine function, by name."`
	Grains  *value.Dict `salt:"grains" doc:"The grains that targets match on."`
	Pillar  *value.Dict `salt:"pillar" doc:"The pillar that targets match on."`
}

// Table is a Source that is known in full.
type Table struct {
	Nodes      []Node
	Nodegroups *value.Dict
}

func (t Table) Get(query Query) (*value.Dict, error) {
	answers := value.NewDict()
	for _, node := range t.Nodes {
		answer := node.Answers.Field(query.Function)
		if answer == nil {
			continue
		}
		matches, err := target.Node{ID: node.ID, Grains: node.Grains, Pillar: node.Pillar, Nodegroups: t.Nodegroups}.Matches(query.Kind, query.Target)
		if err != nil {
			return nil, err
		}
		if matches {
			answers.With(node.ID, value.DeepCopy(answer))
		}
	}
	return answers, nil
}

// File returns the Source of the setting mine_file, which it reads at the first query. pillarOf gives
// the pillar of a node for which the file holds none, or nil.
func File(fsys afero.Fs, settings *config.Config, pillarOf func(id string) *value.Dict) Source {
	return lazyTable(sync.OnceValues(func() (Table, error) {
		nodes, err := readNodes(fsys, settings)
		for i, node := range nodes {
			if node.Pillar == nil {
				nodes[i].Pillar = pillarOf(node.ID)
			}
		}
		return Table{Nodes: nodes, Nodegroups: settings.Nodegroups}, err
	}))
}

type lazyTable func() (Table, error)

func (load lazyTable) Get(query Query) (*value.Dict, error) {
	table, err := load()
	if err != nil {
		return nil, err
	}
	return table.Get(query)
}

func readNodes(fsys afero.Fs, settings *config.Config) ([]Node, error) {
	file := settings.MinePath()
	if _, err := fsys.Stat(file); err != nil && settings.MineFile != "" {
		return nil, diag.Errorf(settings.Opts.Entry(value.Str("mine_file")).Pos, "cannot read the mine_file: %w", err)
	}
	data, err := config.ReadMapping(fsys, file, file)
	if err != nil {
		return nil, err
	}
	return ParseNodes(data)
}

// ParseNodes reads what a mine file holds.
func ParseNodes(data *value.Dict) ([]Node, error) {
	var nodes []Node
	var faults diag.List
	for _, entry := range data.Entries() {
		node := Node{ID: value.Text(entry.Key)}
		if fields, ok := entry.Value.(*value.Dict); ok {
			faults.Add(args.Bind(&node, value.Args{Keywords: fields}))
		} else {
			faults.Addf(entry.Pos, "the node %s must be a mapping with the keys mine, grains and pillar", node.ID)
		}
		if node.Grains.Field("id") == nil {
			node.Grains = node.Grains.Copy().With("id", value.Str(node.ID))
		}
		nodes = append(nodes, node)
	}
	return nodes, faults.Err()
}
