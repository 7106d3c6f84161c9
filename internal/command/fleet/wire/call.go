package wire

import (
	"gosalt/internal/minion/peer"
	"gosalt/internal/value"
)

// PeerCall is a peer.Call. The controller passes its arguments on unread.
type PeerCall struct {
	Node, Function       string
	Positional, Keywords Data
	Preview              bool
}

// PeerCallOf fails for arguments that are no plain data.
func PeerCallOf(call peer.Call) (*PeerCall, error) {
	positional, err := Encode(value.NewList(call.Arguments.Positional...))
	if err != nil {
		return nil, err
	}
	keywords, err := Encode(call.Arguments.Keywords.Copy())
	if err != nil {
		return nil, err
	}
	return &PeerCall{call.Node, call.Function, positional, keywords, call.Preview}, nil
}

// Arguments checks them.
func (c *PeerCall) Arguments() (value.Args, error) {
	decoded, _ := c.Positional.Value()
	positional, isList := decoded.(*value.List)
	keywords, err := c.Keywords.Dict()
	if !isList || err != nil {
		return value.Args{}, ErrMalformed
	}
	return value.Args{Positional: positional.Items, Keywords: keywords}, nil
}
