package reclass

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// nodeRoom holds the text of a large node, which growing a buffer would copy several times.
const nodeRoom = 512 << 10

// Printer writes nodes as the reclass command does.
type Printer struct {
	// JSON chooses JSON over YAML.
	JSON bool
	// Pretty puts each value on its own line.
	Pretty bool
	// Time is the output's timestamp.
	Time time.Time
}

// Node writes the output of --nodeinfo.
func (p Printer) Node(out io.Writer, node *Node) error { return p.whole(out, p.document(node)) }

// maxUnpacked is how many nodes keep their values in any case, which is quickest while they are few.
const maxUnpacked = 256

// Resolve resolves every node for Inventory, so that nothing is printed unless all are sound. In a large inventory,
// it keeps only the compressed text of each node that shares little with others.
func (p Printer) Resolve(ctx context.Context, inv *Inventory) ([]*Node, error) {
	names := inv.Names()
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithNoEntropyCompression(true))
	if err != nil {
		return nil, err
	}
	buffers := sync.Pool{New: func() any { return new([2][]byte) }}
	return inv.gather(ctx, names, func(i int) (*Node, error) {
		node, err := inv.resolve(names[i], NodeOptions{})
		if err != nil || i < maxUnpacked || !node.sharesLittle || p.needsWhole() {
			return node, err
		}
		room := buffers.Get().(*[2][]byte)
		defer buffers.Put(room)
		if room[0], err = p.appendListed(room[0][:0], node, i); err != nil {
			return nil, err
		}
		room[1] = packer.EncodeAll(room[0], room[1][:0])
		node.packed, node.Parameters, node.Exports = bytes.Clone(room[1]), nil, nil
		return node, nil
	})
}

// needsWhole reports whether nodes cannot be printed one by one: where YAML folds a line in brackets depends on all that came before.
func (p Printer) needsWhole() bool { return !p.JSON && !p.Pretty }

// Inventory writes the output of --inventory, holding the text of only a few nodes at a time.
func (p Printer) Inventory(out io.Writer, nodes []*Node) error {
	listing := value.NewDict()
	document := value.NewDict().
		With("__reclass__", value.NewDict().With("timestamp", p.timestamp())).
		With("nodes", listing).
		With("classes", index(nodes, func(node *Node) []string { return node.Classes })).
		With("applications", index(nodes, func(node *Node) []string { return node.Applications }))
	if len(nodes) == 0 || p.needsWhole() {
		for _, node := range nodes {
			listing.With(node.Name, p.document(node))
		}
		return p.whole(out, document)
	}
	frame, err := p.append(nil, document, 0)
	if err != nil {
		return err
	}
	before, after := p.cutAtNodes(frame)
	if _, err := out.Write(before); err != nil {
		return err
	}
	err = writeInOrder(out, len(nodes), func(buffer []byte, i int) ([]byte, error) {
		buffer = slices.Grow(buffer, nodeRoom)
		if nodes[i].packed != nil {
			return zstd.DecodeTo(buffer, nodes[i].packed)
		}
		return p.appendListed(buffer, nodes[i], i)
	})
	if err != nil {
		return err
	}
	_, err = out.Write(slices.Concat(after, []byte("\n")))
	return err
}

// yamlNodes opens the nodes of an inventory in YAML, whose sorted keys put them last.
const yamlNodes = "nodes:\n"

// cutAtNodes cuts an inventory without nodes where they belong.
func (p Printer) cutAtNodes(frame []byte) (before, after []byte) {
	if !p.JSON {
		return append(bytes.TrimSuffix(frame, []byte("nodes: {}\n")), yamlNodes...), nil
	}
	inside := bytes.Index(frame, []byte("{}")) + 1
	return frame[:inside], slices.Concat([]byte(p.pick("\n  ", "")), frame[inside:])
}

func (p Printer) appendListed(buffer []byte, node *Node, i int) ([]byte, error) {
	var err error
	if p.JSON {
		if i > 0 {
			buffer = append(buffer, ',')
		}
		buffer = pyjson.AppendString(append(buffer, p.pick("\n    ", "")...), node.Name, true)
		buffer, err = p.append(append(buffer, p.pick(": ", ":")...), p.document(node), 2)
	} else {
		buffer, err = p.append(buffer, value.Nest([]string{"nodes", node.Name}, p.document(node)), 0)
		buffer = bytes.TrimSuffix(bytes.TrimPrefix(buffer, []byte(yamlNodes)), []byte("\n...\n"))
		if !bytes.HasSuffix(buffer, []byte("\n")) {
			buffer = append(buffer, '\n')
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot print the node %s: %w", node.Name, err)
	}
	return buffer, nil
}

func (p Printer) pick(pretty, compact string) string {
	if p.Pretty {
		return pretty
	}
	return compact
}

func (p Printer) whole(out io.Writer, document value.Value) error {
	text, err := p.append(make([]byte, 0, nodeRoom), document, 0)
	if err == nil {
		_, err = out.Write(append(text, '\n'))
	}
	return err
}

func (p Printer) append(buffer []byte, v value.Value, level int) ([]byte, error) {
	switch {
	case p.JSON:
		return pyjson.Append(buffer, v, pyjson.Options{
			IndentText: p.pick("  ", ""), ItemSeparator: ",", KeySeparator: p.pick(": ", ":"), Level: level, ASCII: true, Default: forJSON,
		})
	case p.Pretty:
		return pyyaml.Append(buffer, v, pyyaml.Options{})
	}
	return pyyaml.Append(buffer, v, pyyaml.Options{Layout: pyyaml.Flow})
}

// forJSON spells the types that YAML has and JSON lacks.
func forJSON(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case value.Bytes:
		return value.Str(base64.StdEncoding.EncodeToString([]byte(v))), nil
	case *value.Set:
		return value.NewList(slices.Collect(v.Values())...), nil
	}
	return value.Str(value.Text(v)), nil
}

func (p Printer) timestamp() value.Value { return value.Str(p.Time.Format(time.ANSIC)) }

func (p Printer) document(node *Node) *value.Dict {
	uri := ""
	if path, err := filepath.Abs(node.File); err == nil && node.File != "" {
		uri = "yaml_fs://" + path
	}
	about := value.NewDict().With("node", value.Str(node.Name)).With("name", value.Str(node.Name)).
		With("uri", value.Str(uri)).With("environment", node.environment).With("timestamp", p.timestamp())
	return value.NewDict().With("__reclass__", about).
		With("classes", value.Strings(node.Classes)).With("applications", value.Strings(node.Applications)).
		With("parameters", node.Parameters).With("exports", node.Exports).With("environment", node.environment)
}

// index lists the nodes that have each class or application.
func index(nodes []*Node, names func(*Node) []string) *value.Dict {
	lists := value.NewDict()
	for _, node := range nodes {
		var member value.Value = value.Str(node.Name)
		for _, name := range names(node) {
			if list, ok := lists.Field(name).(*value.List); ok {
				list.Append(member)
			} else {
				lists.With(name, value.NewList(member))
			}
		}
	}
	return lists
}
