// Package render draws a node's states and classes as graphs, for `gosalt render`.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/low"
	"gosalt/engine/sim"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Graph is named vertices, and arrows between their places in that list.
type Graph struct {
	Vertices []string
	Arrows   []Arrow
}

// Arrow is one edge of a Graph. Its label may be empty.
type Arrow struct {
	From, To int
	Label    string
}

// Requisites draws each state with an arrow from those that it names. It is masked.
func Requisites(r *sim.Rendering) Graph {
	var graph Graph
	places := map[*low.Chunk]int{}
	for i, state := range r.States {
		places[state], graph.Vertices = i, append(graph.Vertices, r.Secrets.Label(sim.Label(state)))
	}
	for i, state := range r.States {
		for _, requisite := range state.Requisites {
			for _, target := range requisite.Targets {
				if from, ok := places[target]; ok && requisite.Kind != low.Prerequired {
					graph.Arrows = append(graph.Arrows, Arrow{from, i, string(requisite.Kind)})
				}
			}
		}
	}
	graph.Arrows = slices.Compact(graph.Arrows)
	return graph
}

// Classes draws a node and its classes, each with an arrow to those that it lists.
func Classes(name string, trace *reclass.Trace) Graph {
	graph, places := Graph{Vertices: []string{name}}, map[string]int{"": 0}
	for _, edge := range trace.Edges() {
		if _, known := places[edge.Class]; !known {
			places[edge.Class], graph.Vertices = len(graph.Vertices), append(graph.Vertices, edge.Class)
		}
		graph.Arrows = append(graph.Arrows, Arrow{From: places[edge.From], To: places[edge.Class]})
	}
	return graph
}

// Mermaid returns the graph as a flowchart.
func (g Graph) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	escape := strings.NewReplacer("#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;", "`", "#96;", "%", "#37;", "\n", " ")
	for i, vertex := range g.Vertices {
		fmt.Fprintf(&out, "  n%d[\"%s\"]\n", i, escape.Replace(cmp.Or(vertex, " ")))
	}
	for _, arrow := range g.Arrows {
		if arrow.Label != "" {
			arrow.Label = "|" + arrow.Label + "|"
		}
		fmt.Fprintf(&out, "  n%d -->%s n%d\n", arrow.From, arrow.Label, arrow.To)
	}
	return out.String()
}

// DOT returns the graph for Graphviz.
func (g Graph) DOT() string {
	var out strings.Builder
	out.WriteString("digraph {\n  rankdir=LR\n  node [shape=box]\n")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)
	for i, vertex := range g.Vertices {
		fmt.Fprintf(&out, "  n%d [label=\"%s\"]\n", i, escape.Replace(vertex))
	}
	for _, arrow := range g.Arrows {
		if arrow.Label != "" {
			arrow.Label = " [label=" + arrow.Label + "]"
		}
		fmt.Fprintf(&out, "  n%d -> n%d%s\n", arrow.From, arrow.To, arrow.Label)
	}
	return out.String() + "}\n"
}

// Data returns the graph as --output json prints it.
func (g Graph) Data() *value.Dict {
	arrows := value.NewList()
	for _, arrow := range g.Arrows {
		arrows.Append(value.NewDict().With("from", value.Int(arrow.From)).With("to", value.Int(arrow.To)).With("label", value.Str(arrow.Label)))
	}
	return value.NewDict().With("vertices", value.Strings(g.Vertices)).With("arrows", arrows)
}
