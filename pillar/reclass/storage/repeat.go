package storage

import (
	"fmt"
	"math/big"
	"net/netip"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// maxDigits bounds the padding of a number.
const maxDigits = 64

// addRepeated adds the hosts of an entry with a repeat block.
func (h hostList) addRepeated(host *value.Dict, pos diag.Pos) error {
	repeat, _ := host.Delete(value.Str("repeat")).(*value.Dict)
	count, ok := value.AsInt(repeat.Field("count"))
	if !ok || count < 0 || count > int64(MaxNodes-h.byName.Len()) {
		return diag.Errorf(repeat.Entry(value.Str("count")).Pos, "repeat needs a count from 0 to the limit of %d nodes in all", MaxNodes)
	}
	pools, err := addressPools(repeat, int(count))
	if err != nil {
		return err
	}
	for i := range int(count) {
		clone, name := value.DeepCopy(host), host.Entry(value.Str("name"))
		text, err := h.numbered(name.Value, repeat, i)
		if err != nil {
			return err
		}
		name.Value = value.Str(text)
		clone.Put(name)
		params, err := h.repeatedParams(mappingAt(repeat, "params"), pools, i)
		if err != nil {
			return err
		}
		value.Update(clone, value.NewDict().With("params", params), false)
		h.merge(clone, pos)
	}
	return nil
}

func (h hostList) repeatedParams(rules *value.Dict, pools map[string][]string, i int) (*value.Dict, error) {
	params := value.NewDict()
	for _, entry := range rules.Entries() {
		rule, _ := entry.Value.(*value.Dict)
		written := rule.Entry(value.Str("value"))
		if written.Key == nil {
			return nil, diag.Errorf(entry.Pos, "the repeated parameter %s has no value", value.Text(entry.Key))
		}
		text, err := h.numbered(written.Value, rule, i)
		if err != nil {
			return nil, err
		}
		for mark, addresses := range pools {
			text = strings.ReplaceAll(text, mark, addresses[i])
		}
		if value.Truth(rule.Field("interpolate")) {
			text = "${_param:" + text + "}"
		}
		params.Put(value.Entry{Key: entry.Key, Value: retyped(value.Str(text)), Pos: written.Pos})
	}
	return params, nil
}

// numbered fills in the counter, by the start and digits that rule has.
func (h hostList) numbered(template value.Value, rule *value.Dict, i int) (string, error) {
	settings := [2]int64{1, 1}
	for j, name := range []string{"start", "digits"} {
		if entry := rule.Entry(value.Str(name)); entry.Key != nil {
			var ok bool
			settings[j], ok = value.AsInt(entry.Value)
			if !ok {
				return "", diag.Errorf(entry.Pos, "%s must be a whole number, not %s", name, value.Repr(entry.Value))
			}
		}
	}
	number := fmt.Sprintf("%0*d", int(min(max(settings[1], 0), maxDigits)), settings[0]+int64(i))
	return strings.ReplaceAll(value.Text(template), h.counter, number), nil
}

// addressPools returns count addresses for each mark such as <<single_address>>.
func addressPools(repeat *value.Dict, count int) (map[string][]string, error) {
	pools := map[string][]string{}
	for _, kind := range []string{"network_ranges", "ip_ranges"} {
		for _, entry := range mappingAt(repeat, kind).Entries() {
			addresses, err := expandRanges(value.Text(entry.Value), kind == "network_ranges", count)
			if err != nil {
				return nil, diag.Errorf(entry.Pos, "cannot use the range %s: %w", value.Text(entry.Key), err)
			}
			pools["<<"+value.Text(entry.Key)+">>"] = addresses
		}
	}
	return pools, nil
}

// expandRanges reads FIRST-LAST,FIRST-LAST. A range of networks gives the first host of each.
func expandRanges(ranges string, ofNetworks bool, count int) ([]string, error) {
	var addresses []string
	for part := range strings.SplitSeq(ranges, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, err := parseBound(from, ofNetworks)
		if err != nil {
			return nil, err
		}
		last, err := parseBound(to, ofNetworks)
		if err != nil {
			return nil, err
		}
		for at := first; at.IsValid() && !last.Addr().Less(at.Addr()) && len(addresses) < count; at = nextPrefix(at) {
			if ofNetworks {
				addresses = append(addresses, at.Addr().Next().String())
			} else {
				addresses = append(addresses, at.Addr().String())
			}
		}
	}
	if len(addresses) < count {
		return nil, fmt.Errorf("it has %d addresses for %d nodes", len(addresses), count)
	}
	return addresses, nil
}

func parseBound(text string, isNetwork bool) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if isNetwork {
		network, err := netip.ParsePrefix(text)
		return network.Masked(), err
	}
	address, err := netip.ParseAddr(text)
	return netip.PrefixFrom(address, address.BitLen()), err
}

// nextPrefix returns the following network of the same size. Past the last it is not valid.
func nextPrefix(network netip.Prefix) netip.Prefix {
	bytes, size := network.Addr().AsSlice(), network.Addr().BitLen()
	next := new(big.Int).Lsh(big.NewInt(1), uint(size-network.Bits()))
	if next.Add(next, new(big.Int).SetBytes(bytes)).BitLen() > size {
		return netip.Prefix{}
	}
	address, _ := netip.AddrFromSlice(next.FillBytes(bytes))
	return netip.PrefixFrom(address, network.Bits())
}
