// Package storage derives nodes from a config node's reclass:storage, as the Salt formula for reclass
// does when it fills nodes/_generated.
package storage

import (
	"cmp"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// MaxNodes bounds the nodes that one config node lists.
const MaxNodes = 100_000

// Nodes returns the content of a node file for each node of storage's key "node". A faulty entry is left out.
func Nodes(storage *value.Dict) (map[string]*value.Dict, error) {
	var faults diag.List
	hosts := hostList{byName: value.NewDict(), counter: cmp.Or(value.Text(storage.Field("repeat_count_replace_symbol")), "<<count>>")}
	for _, entry := range mappingAt(storage, "node").Entries() {
		faults.Add(diag.At(entry.Pos, hosts.add(entry)))
	}
	nodes := map[string]*value.Dict{}
	for _, entry := range hosts.byName.Entries() {
		host := entry.Value.(*value.Dict)
		if domain := host.Field("domain"); value.Truth(domain) {
			nodes[value.Text(entry.Key)+"."+value.Text(domain)] = nodeFile(host)
		} else {
			faults.Addf(entry.Pos, "the node %s of reclass:storage:node has no domain", value.Text(entry.Key))
		}
	}
	return nodes, diag.Distinct(faults.Err())
}

// hostList merges the entries that name one host.
type hostList struct {
	byName *value.Dict
	// counter is the text that repeat replaces with a number.
	counter string
}

func (h hostList) add(entry value.Entry) error {
	host, _ := entry.Value.(*value.Dict)
	if host.Field("name") == nil {
		return nil // System classes hold parts of entries, which a cluster need not complete.
	}
	host = value.DeepCopy(host)
	for i, param := range mappingAt(host, "params").Entries() {
		mappingAt(host, "params").Entries()[i].Value = retyped(param.Value)
	}
	if host.Field("repeat") != nil {
		return h.addRepeated(host, entry.Pos)
	}
	earlier, _ := mappingAt(h.byName, value.Text(host.Field("name"))).Field("classes").(*value.List)
	if own, ok := host.Field("classes").(*value.List); ok && earlier != nil {
		own.Items, own.Places = slices.Concat(earlier.Items, own.Items), slices.Concat(earlier.Places, own.Places)
	}
	h.merge(host, entry.Pos)
	return nil
}

func (h hostList) merge(host *value.Dict, pos diag.Pos) {
	name := value.Str(value.Text(host.Field("name")))
	if earlier := mappingAt(h.byName, string(name)); earlier != nil {
		value.Update(earlier, host, false)
	} else {
		h.byName.Put(value.Entry{Key: name, Value: host, Pos: pos})
	}
}

// nodeFile keeps the place of each value, so that errors and explanations point at the entry.
func nodeFile(host *value.Dict) *value.Dict {
	system := value.NewDict().With("name", nil).With("domain", nil).With("cluster", value.Str("default")).With("environment", value.Str("prd"))
	for key := range system.All() {
		if entry := host.Entry(key); entry.Key != nil {
			system.Put(entry)
		}
	}
	parameters := value.NewDict()
	if params := host.Entry(value.Str("params")); value.Truth(params.Value) {
		parameters.Put(value.Entry{Key: value.Str("_param"), Value: params.Value, Pos: params.Pos})
	}
	parameters.Put(value.Entry{
		Key: cmp.Or(host.Field("kernel"), value.Value(value.Str("linux"))), Value: value.NewDict().With("system", system),
		Pos: host.Entry(value.Str("name")).Pos,
	})
	for _, entry := range mappingAt(host, "parameters").Entries() {
		parameters.Put(entry)
	}
	file := value.NewDict().With("parameters", parameters)
	if classes := host.Entry(value.Str("classes")); classes.Key != nil {
		file.Put(classes)
	}
	return file
}

func mappingAt(holder *value.Dict, key string) *value.Dict {
	mapping, _ := holder.Field(key).(*value.Dict)
	return mapping
}

// retyped makes a number or a truth value of text that spells one: the formula writes parameters unquoted.
func retyped(v value.Value) value.Value {
	if text, ok := v.(value.Str); ok && !strings.ContainsAny(string(text), " \n") {
		switch typed, _ := pyyaml.Load(&diag.Source{Text: string(text)}, pyyaml.Reclass); typed.(type) {
		case value.Int, value.Float, value.Bool:
			return typed
		}
	}
	return v
}
