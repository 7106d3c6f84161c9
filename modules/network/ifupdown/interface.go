// Package ifupdown reads and edits /etc/network/interfaces with the files that it includes, and drives ifup and ifdown.
package ifupdown

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/py/ipaddr"
)

// Interface is all that the files say of one name.
type Interface struct {
	Name          string
	Auto, Hotplug bool
	Stanzas       []Stanza
}

// Stanza is a line such as "iface eth0 inet static", with its options.
type Stanza struct {
	Family, Method string
	Options        []Option
}

type Option struct{ Name, Value string }

// Values returns what the stanzas give for an option, whose name is spelt with hyphens.
func (i Interface) Values(name string) (values []string) {
	for _, stanza := range i.Stanzas {
		for _, option := range stanza.Options {
			if hyphenated(option.Name) == name {
				values = append(values, option.Value)
			}
		}
	}
	return values
}

// Members returns the ports of a bridge, or the slaves of a bond.
func (i Interface) Members() []string {
	members := strings.Fields(strings.Join(slices.Concat(i.Values("bridge-ports"), i.Values("bond-slaves")), " "))
	slices.Sort(members)
	return slices.DeleteFunc(slices.Compact(members), func(name string) bool { return name == "none" })
}

// restsOn reports whether the interface is a VLAN or an alias of parent.
func (i Interface) restsOn(parent string) bool {
	return strings.HasPrefix(i.Name, parent+".") || strings.HasPrefix(i.Name, parent+":") ||
		slices.Contains(i.Values("vlan-raw-device"), parent)
}

// SameLink reports whether ifup would make the same of both, however they are laid out.
func (i Interface) SameLink(other Interface) bool {
	return maps.EqualFunc(i.meaning(), other.meaning(), slices.Equal)
}

// meaning maps "FAMILY METHOD OPTION" to the values in order. An address takes in its netmask.
func (i Interface) meaning() map[string][]string {
	meaning := map[string][]string{}
	for _, stanza := range i.Stanzas {
		head := stanza.Family + " " + stanza.Method + " "
		meaning[head] = nil
		masks := Interface{Stanzas: []Stanza{stanza}}.Values("netmask")
		for _, option := range stanza.Options {
			name := hyphenated(option.Name)
			text := strings.Join(strings.Fields(option.Value), " ")
			switch name {
			case "netmask":
				continue
			case "address":
				text = withLength(text, masks)
			}
			meaning[head+name] = append(meaning[head+name], text)
		}
	}
	return meaning
}

func withLength(address string, masks []string) string {
	if len(masks) > 0 && !strings.Contains(address, "/") {
		address += "/" + masks[0]
	}
	prefix, err := ipaddr.ParseInterface(address)
	if err != nil || !strings.Contains(address, "/") {
		return address
	}
	return prefix.Addr().String() + "/" + strconv.Itoa(prefix.Bits())
}

func hyphenated(name string) string { return strings.ReplaceAll(name, "_", "-") }

func (i Interface) stanzaText() string {
	var text strings.Builder
	for _, stanza := range i.Stanzas {
		text.WriteString("iface " + i.Name + " " + stanza.Family + " " + stanza.Method + "\n")
		for _, option := range stanza.Options {
			text.WriteString("    " + option.Name + " " + option.Value + "\n")
		}
	}
	return text.String()
}

func (i Interface) startText() (text string) {
	if i.Auto {
		text += "auto " + i.Name + "\n"
	}
	if i.Hotplug {
		text += "allow-hotplug " + i.Name + "\n"
	}
	return text
}

// Public returns the interface's lines for a report, without the keys of a wireless network.
func (i Interface) Public() string {
	var text strings.Builder
	for line := range strings.Lines(i.startText() + i.stanzaText()) {
		name := strings.Fields(line)[0]
		if strings.Contains(name, "psk") || strings.Contains(name, "pass") || strings.HasPrefix(name, "wireless-key") {
			line = "    " + name + " <redacted>\n"
		}
		text.WriteString(line)
	}
	return text.String()
}
