package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/modules/network/ifupdown"
)

// options have the names, the order and the defaults that Salt gives them: on a machine that Salt has set up,
// any others would restart the link.
type options []ifupdown.Option

func add[S ~string](to *options, name string, values ...S) {
	for _, text := range values {
		if text != "" {
			*to = append(*to, ifupdown.Option{Name: name, Value: string(text)})
		}
	}
}

// Hooks are the commands that run with the interface.
type Hooks struct {
	PreUp    []Line `salt:"pre_up_cmds" doc:"Commands to run before it comes up."`
	Up       []Line `salt:"up_cmds" doc:"Commands to run as it comes up."`
	PostUp   []Line `salt:"post_up_cmds" doc:"Commands to run after it has come up."`
	PreDown  []Line `salt:"pre_down_cmds" doc:"Commands to run before it goes down."`
	Down     []Line `salt:"down_cmds" doc:"Commands to run as it goes down."`
	PostDown []Line `salt:"post_down_cmds" doc:"Commands to run after it has gone down."`
}

func (h Hooks) addTo(o *options) {
	add(o, "pre-up", h.PreUp...)
	add(o, "up", h.Up...)
	add(o, "post-up", h.PostUp...)
	add(o, "pre-down", h.PreDown...)
	add(o, "down", h.Down...)
	add(o, "post-down", h.PostDown...)
}

// Ethtool is what the package ethtool applies. A bridge has none of it.
type Ethtool struct {
	Autoneg Switch `salt:"autoneg" doc:"Negotiate speed and duplex."`
	Duplex  Line   `salt:"duplex" doc:"full or half."`
	Speed   Number `salt:"speed" doc:"In Mbit/s."`
	GRO     Switch `salt:"gro" doc:"Generic receive offload."`
	GSO     Switch `salt:"gso" doc:"Generic segmentation offload."`
	LRO     Switch `salt:"lro" doc:"Large receive offload."`
	RX      Switch `salt:"rx" doc:"Checksum offload for receiving."`
	SG      Switch `salt:"sg" doc:"Scatter-gather."`
	TSO     Switch `salt:"tso" doc:"TCP segmentation offload."`
	TX      Switch `salt:"tx" doc:"Checksum offload for sending."`
	UFO     Switch `salt:"ufo" doc:"UDP fragmentation offload."`
}

func (e Ethtool) addTo(o *options) {
	add(o, "ethernet-autoneg", e.Autoneg)
	add(o, "link-duplex", e.Duplex)
	add(o, "link-speed", e.Speed)
	add(o, "offload-gro", e.GRO)
	add(o, "offload-gso", e.GSO)
	add(o, "offload-lro", e.LRO)
	add(o, "offload-rx", e.RX)
	add(o, "offload-sg", e.SG)
	add(o, "offload-tso", e.TSO)
	add(o, "offload-tx", e.TX)
	add(o, "offload-ufo", e.UFO)
}

type Wireless struct {
	ESSID        Line   `salt:"wireless-essid|wireless-ssid" doc:"The name of an open or WEP network."`
	Key          Line   `salt:"wireless-key|wireless-psk" doc:"Its WEP key."`
	WirelessMode Line   `salt:"wireless-mode" doc:"Such as managed or ad-hoc."`
	APScan       Number `salt:"wpa-ap-scan" doc:"wpa_supplicant's ap_scan."`
	Conf         Line   `salt:"wpa-conf" doc:"A file for wpa_supplicant."`
	Driver       Line   `salt:"wpa-driver" doc:"wpa_supplicant's driver."`
	Group        Line   `salt:"wpa-group" doc:"The group ciphers."`
	KeyMgmt      Line   `salt:"wpa-key-mgmt" doc:"Such as WPA-PSK."`
	Pairwise     Line   `salt:"wpa-pairwise" doc:"The pairwise ciphers."`
	WPAProto     Line   `salt:"wpa-proto" doc:"WPA or RSN."`
	PSK          Line   `salt:"wpa-psk" doc:"The passphrase."`
	Roam         Line   `salt:"wpa-roam" doc:"A file for roaming."`
	SSID         Line   `salt:"wpa-ssid" doc:"The name of a WPA network."`
}

func (w Wireless) addTo(o *options) {
	add(o, "wireless-essid", w.ESSID)
	add(o, "wireless-key", w.Key)
	add(o, "wireless-mode", w.WirelessMode)
	add(o, "wpa-ap-scan", w.APScan)
	add(o, "wpa-conf", w.Conf)
	add(o, "wpa-driver", w.Driver)
	add(o, "wpa-group", w.Group)
	add(o, "wpa-key-mgmt", w.KeyMgmt)
	add(o, "wpa-pairwise", w.Pairwise)
	add(o, "wpa-proto", w.WPAProto)
	add(o, "wpa-psk", w.PSK)
	add(o, "wpa-roam", w.Roam)
	add(o, "wpa-ssid", w.SSID)
}

type Bridge struct {
	Ports      Line   `salt:"ports" doc:"A bridge's ports, as words or a list; by default none."`
	Ageing     Number `salt:"ageing" doc:"For how many seconds a bridge remembers an address."`
	BridgePrio Number `salt:"bridgeprio" doc:"A bridge's priority."`
	FD         Number `salt:"fd" doc:"A bridge's forward delay, in seconds."`
	GCInt      Number `salt:"gcint" doc:"A bridge's interval of garbage collection."`
	Hello      Number `salt:"hello" doc:"A bridge's hello time."`
	HW         Line   `salt:"hw" doc:"A bridge's hardware address."`
	MaxAge     Number `salt:"maxage" doc:"A bridge's maximum message age."`
	MaxWait    Number `salt:"maxwait" doc:"For how many seconds ifup waits until a bridge forwards."`
	PathCost   Line   `salt:"pathcost" doc:"A bridge's port, and its cost."`
	PortPrio   Line   `salt:"portprio" doc:"A bridge's port, and its priority."`
	STP        Switch `salt:"stp" doc:"Run the spanning tree protocol on a bridge."`
	WaitPort   Line   `salt:"waitport" doc:"For how many seconds a bridge waits for its ports, and for which."`
}

func (b Bridge) addTo(o *options) {
	add(o, "bridge_ageing", b.Ageing)
	add(o, "bridge_bridgeprio", b.BridgePrio)
	add(o, "bridge_fd", b.FD)
	add(o, "bridge_gcint", b.GCInt)
	add(o, "bridge_hello", b.Hello)
	add(o, "bridge_hw", b.HW)
	add(o, "bridge_maxage", b.MaxAge)
	add(o, "bridge_maxwait", b.MaxWait)
	add(o, "bridge_pathcost", b.PathCost)
	add(o, "bridge_portprio", b.PortPrio)
	add(o, "bridge_ports", cmp.Or(b.Ports, "none"))
	add(o, "bridge_stp", b.STP)
	add(o, "bridge_waitport", b.WaitPort)
}

type Bond struct {
	Slaves      Line      `salt:"slaves" doc:"A bond's cards, as words or a list."`
	Mode        Line      `salt:"mode" doc:"A bond's mode, by name or number, such as 802.3ad."`
	ADSelect    Line      `salt:"ad_select" doc:"How an 802.3ad bond picks its aggregator; by default 0."`
	ARPInterval Number    `salt:"arp_interval" doc:"Milliseconds between a bond's ARP probes; by default 250."`
	ARPTargets  []Address `salt:"arp_ip_target" doc:"What a bond in mode 0 or 2 probes by ARP."`
	DownDelay   Number    `salt:"downdelay" doc:"Milliseconds until a bond drops a failed card; by default 200."`
	LACPRate    Line      `salt:"lacp_rate|lacp-rate" doc:"slow or fast, for an 802.3ad bond."`
	MIIMon      Number    `salt:"miimon" doc:"Milliseconds between a bond's checks of its cards; by default 100."`
	Primary     Line      `salt:"primary" doc:"The card that a bond in mode 1, 5 or 6 prefers."`
	UpDelay     Number    `salt:"updelay" doc:"Milliseconds until a bond takes a card back; by default 0."`
	UseCarrier  Switch    `salt:"use_carrier" doc:"Let a bond ask the driver for a card's carrier."`
	HashPolicy  Line      `salt:"hashing-algorithm|xmit_hash_policy" doc:"How a bond in mode 2 or 4 spreads traffic, such as layer3+4."`
}

// mode returns the kernel's number, or -1.
func (b Bond) mode() int {
	names := strings.Fields("balance-rr active-backup balance-xor broadcast 802.3ad balance-tlb balance-alb")
	return max(slices.Index(names, string(b.Mode)), slices.Index(strings.Fields("0 1 2 3 4 5 6"), string(b.Mode)))
}

func (b Bond) check() error {
	switch {
	case b.Slaves == "":
		return errors.New("a bond needs slaves")
	case b.mode() < 0:
		return fmt.Errorf("a bond needs a mode from 0 to 6, or its name such as active-backup, not %q", b.Mode)
	}
	return errors.Join(
		checkChoice("lacp_rate", b.LACPRate, "slow", "fast", "0", "1"),
		checkChoice("ad_select", b.ADSelect, "stable", "bandwidth", "count", "0", "1", "2"),
		checkChoice("hashing-algorithm", b.HashPolicy, "layer2", "layer2+3", "layer3+4", "encap2+3", "encap3+4"))
}

func (b Bond) addTo(o *options, ubuntu bool) {
	mode := b.mode()
	add(o, "bond-mode", strconv.Itoa(mode))
	add(o, "bond-slaves", b.Slaves)
	if (mode == 0 || mode == 2) && len(b.ARPTargets) > 0 {
		add(o, "bond-arp_interval", cmp.Or(b.ARPInterval, "250"))
		// ifenslave splits them at blanks. With Salt's commas, the kernel gets no target.
		add(o, "bond-arp_ip_target", join(b.ARPTargets, " "))
	} else {
		add(o, "bond-miimon", cmp.Or(b.MIIMon, "100"))
		add(o, "bond-downdelay", cmp.Or(b.DownDelay, "200"))
		add(o, "bond-updelay", cmp.Or(b.UpDelay, "0"))
		if mode != 1 || !ubuntu || b.UseCarrier != "" {
			add(o, "bond-use_carrier", map[Switch]string{"": "on", "on": "1", "off": "0"}[b.UseCarrier])
		}
	}
	switch mode {
	case 1, 5, 6:
		add(o, "bond-primary", b.Primary)
	case 2:
		add(o, "bond-xmit_hash_policy", b.HashPolicy)
	case 4:
		add(o, "bond-xmit_hash_policy", b.HashPolicy)
		add(o, "bond-ad_select", cmp.Or(b.ADSelect, "0"))
		add(o, "bond-lacp_rate", cmp.Or(map[Line]string{"fast": "1", "1": "1"}[b.LACPRate], "0"))
	}
}

func join[S ~string](items []S, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, separator)
}
