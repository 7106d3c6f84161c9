package node

import "gosalt/engine"

// States finds the state functions that this node can run.
func (n *Node) States() engine.Library { return n.functions }
