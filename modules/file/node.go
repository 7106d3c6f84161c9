package file

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

// NodeType is the letter that mknod has for a kind of special file.
type NodeType string

// The kinds that mknod can make.
const (
	BlockDevice     NodeType = "b"
	CharacterDevice NodeType = "c"
	Pipe            NodeType = "p"
)

func (t *NodeType) DecodeArg(given value.Value) error {
	*t = NodeType(value.Text(given))
	if t.Noun() == "" {
		return args.Mismatch("b, c or p", given)
	}
	return nil
}

// Noun is Salt's.
func (t NodeType) Noun() string {
	return map[NodeType]string{BlockDevice: "Block device", CharacterDevice: "Character device", Pipe: "Fifo pipe"}[t]
}

// Node is a device or a pipe.
type Node struct {
	Type  NodeType `salt:"ntype,required" doc:"b for a block device, c for a character device, or p for a named pipe."`
	Major int      `salt:"major" doc:"A device's major number."`
	Minor int      `salt:"minor" doc:"A device's minor number."`
}

// NodeAt describes what a path leads to. It is zero for anything else, and for nothing.
func NodeAt(ctx context.Context, view host.View, name Name) (Node, error) {
	if (question{name}).info(view, view.Stat).Kind != host.Special {
		return Node{}, nil
	}
	path, err := name.On(view)
	if err != nil {
		return Node{}, err
	}
	said, err := tool.Ask(ctx, view, tool.Command("stat", "-L", "-c", "%f %t %T", "--", string(path)))
	if err != nil {
		return Node{}, err
	}
	var node Node
	var mode int
	if _, err := fmt.Sscanf(said, "%x %x %x", &mode, &node.Major, &node.Minor); err != nil {
		return Node{}, fmt.Errorf("cannot read what stat says of %s: %w", path, err)
	}
	node.Type = map[int]NodeType{0o060000: BlockDevice, 0o020000: CharacterDevice, 0o010000: Pipe}[mode&0o170000]
	return node, nil
}

// Make creates the node, which only its owner can open.
func (n Node) Make(ctx context.Context, h host.Host, at host.Path) error {
	if err := host.CheckLinks(h, at); err != nil {
		return err
	}
	command := tool.Command("mknod", "-m", "0600", "--", string(at), string(n.Type))
	if n.Type != Pipe {
		command.Argv = append(command.Argv, fmt.Sprint(n.Major), fmt.Sprint(n.Minor))
	}
	host.KeepPaths(ctx, h, at)
	_, err := tool.Run(ctx, h, command)
	return err
}

type nodeTest struct {
	Path   Name `salt:"name" doc:"The path."`
	wanted NodeType
}

func defineNodeTest(name string, wanted NodeType) modules.Definition {
	return modules.Definition{
		Name: name, Doc: "Tells whether a path leads to a " + strings.ToLower(wanted.Noun()) + ".",
		New: func() modules.Function { return &nodeTest{wanted: wanted} },
	}
}

func (t *nodeTest) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	node, err := NodeAt(ctx, h, t.Path)
	if err != nil {
		return nil, err
	}
	return value.Bool(node.Type == t.wanted), nil
}

type deviceNumbersCall struct {
	Path Name `salt:"name,required" doc:"The path."`
}

func (c *deviceNumbersCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	node, err := NodeAt(ctx, h, c.Path)
	if err != nil {
		return nil, err
	}
	return value.NewTuple(value.Int(node.Major), value.Int(node.Minor)), nil
}
