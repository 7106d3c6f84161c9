package firewalld

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// Zone is the permanent configuration of one, spelt as firewall-cmd lists it.
type Zone struct {
	Default      bool     `json:"default"`
	Masquerade   bool     `json:"masquerade"`
	Interfaces   []string `json:"interfaces,omitempty"`
	Sources      []string `json:"sources,omitempty"`
	Services     []string `json:"services,omitempty"`
	Ports        []string `json:"ports,omitempty"`
	ForwardPorts []string `json:"port_fwd,omitempty"`
	ICMPBlocks   []string `json:"icmp_types,omitempty"`
	RichRules    []string `json:"rich_rules,omitempty"`
}

func Zones() record.Kind[Zone] {
	usual := []string{"dhcpv6-client", "ssh"}
	home := []string{"dhcpv6-client", "mdns", "samba-client", "ssh"}
	return record.Kind[Zone]{Name: "firewalld zone", List: listZones, Stock: map[string]Zone{
		"block": {}, "drop": {}, "trusted": {}, "dmz": {Services: []string{"ssh"}},
		"external": {Services: []string{"ssh"}, Masquerade: true},
		"home":     {Services: home}, "internal": {Services: home},
		"public": {Services: usual, Default: true}, "work": {Services: usual},
	}}
}

func listZones(ctx context.Context, env *minion.Env) (map[string]Zone, error) {
	listing, err := ask(ctx, env.View(), "--permanent", "--list-all-zones")
	if err != nil {
		return nil, err
	}
	usual, err := ask(ctx, env.View(), "--get-default-zone")
	if err != nil {
		return nil, err
	}
	return parseZones(listing, usual), nil
}

// parseZones takes an item on a line of its own for a rich rule or a forwarded port.
func parseZones(listing, usual string) map[string]Zone {
	zones := map[string]Zone{}
	name := ""
	for line := range strings.Lines(listing) {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		if line[0] != ' ' && line[0] != '\t' {
			name = strings.Fields(text)[0]
		}
		zone := zones[name]
		zone.Default = name == usual
		key, rest, _ := strings.Cut(text, ":")
		lists := map[string]*[]string{
			"interfaces": &zone.Interfaces, "sources": &zone.Sources, "services": &zone.Services, "ports": &zone.Ports,
			"forward-ports": &zone.ForwardPorts, "icmp-blocks": &zone.ICMPBlocks,
		}
		switch {
		case strings.HasPrefix(line, "\trule "):
			zone.RichRules = append(zone.RichRules, text)
		case strings.HasPrefix(text, "port="):
			zone.ForwardPorts = append(zone.ForwardPorts, text)
		case key == "masquerade":
			zone.Masquerade = strings.TrimSpace(rest) == "yes"
		case lists[key] != nil:
			*lists[key] = append(*lists[key], strings.Fields(rest)...)
		}
		zones[name] = zone
	}
	return zones
}

func command(words []string) host.Command {
	return tool.Command(append([]string{"firewall-cmd"}, words...)...)
}

// notRunning is the status of firewall-cmd without its daemon.
const notRunning = 252

// ask runs a query. In a preview, the files answer for a daemon that an earlier state would start.
func ask(ctx context.Context, view host.View, words ...string) (string, error) {
	answer, err := tool.Ask(ctx, view, command(words))
	if !tool.Exited(err, notRunning) {
		return answer, err
	}
	if unit, _ := view.Unit(ctx, host.UnitNamed("firewalld")); unit.Active && view.RunMode().IsPreview() {
		return tool.Ask(ctx, view, tool.Command("firewall-offline-cmd", words[len(words)-1]))
	}
	return "", fmt.Errorf("%w; start the service firewalld first", err)
}

// Run runs firewall-cmd with each list of words in turn. A simulation hears of them all.
func Run(ctx context.Context, h host.Host, commands ...[]string) (deferred error) {
	h.Keep(ctx, host.Thing{Kind: "firewalld", Name: "configuration"}, func() (host.Reversal, error) {
		return host.Reversal{Paths: []host.Path{"/etc/firewalld"}, After: host.Running(command([]string{"--reload"})), Access: true}, nil
	})
	for _, word := range slices.Concat(commands...) {
		flag, link, _ := strings.Cut(word, "=")
		if strings.HasSuffix(flag, "-interface") {
			keepConnection(ctx, h, link)
		}
	}
	for _, words := range commands {
		result, err := h.Run(ctx, command(words))
		if errors.Is(err, host.ErrDeferred) {
			deferred = err
			continue
		}
		if err = cmp.Or(err, refusal(result)); err != nil {
			return err
		}
	}
	return deferred
}

// keepConnection is for an interface that NetworkManager holds, whose zone firewall-cmd writes into the connection.
func keepConnection(ctx context.Context, h host.Host, link string) {
	h.Keep(ctx, host.Thing{Kind: "zone of the interface", Name: link}, func() (host.Reversal, error) {
		// Where NetworkManager is missing or stopped, it holds nothing.
		active, _ := tool.Ask(ctx, h, tool.Command("nmcli", "--get-values", "UUID,DEVICE", "connection", "show", "--active"))
		for _, line := range strings.Fields(active) {
			uuid, device, _ := strings.Cut(line, ":")
			if device != link {
				continue
			}
			look := tool.Command("nmcli", "--get-values", "connection.zone", "connection", "show", "uuid", uuid)
			zone, err := tool.Ask(ctx, h, look)
			back := tool.Command("nmcli", "connection", "modify", "uuid", uuid, "connection.zone", zone)
			return host.Reversal{Look: host.Asking(look), Back: host.Running(back), Access: true}, err
		}
		return host.Reversal{}, nil
	})
}

// refusal also sees an item that was refused among several, for which firewall-cmd only warns.
func refusal(result host.Result) error {
	if result.Status != 0 {
		return tool.Failure{Program: "firewall-cmd", Result: result}
	}
	harmless := []string{"ALREADY_ENABLED", "NOT_ENABLED", "ZONE_ALREADY_SET"}
	for line := range strings.Lines(result.Stderr) {
		warning, isWarning := strings.CutPrefix(strings.TrimSpace(line), "Warning: ")
		if code, _, _ := strings.Cut(warning, ":"); isWarning && !slices.Contains(harmless, code) {
			return fmt.Errorf("firewall-cmd refuses this: %s", warning)
		}
	}
	return nil
}

// CheckRichRules has firewalld read the rules, where it can be asked.
func CheckRichRules(ctx context.Context, view host.View, rules []string) error {
	if len(rules) == 0 || view.RunMode().IsOffline() {
		return nil
	}
	const no = 1
	result, err := view.Probe(ctx, command(Options("--query-rich-rule", rules)))
	if errors.Is(err, fs.ErrNotExist) || result.Status == no || result.Status == notRunning {
		return nil
	}
	return cmp.Or(err, refusal(result))
}

// CheckICMPTypes refuses a type that firewalld does not have.
func CheckICMPTypes(view host.View, names []string) error {
	for _, name := range names {
		if _, err := definition(view, "icmptypes", name); err != nil {
			return err
		}
	}
	return nil
}

// Options repeats a flag for each item.
func Options(flag string, items []string) (words []string) {
	for _, item := range items {
		words = append(words, flag+"="+item)
	}
	return words
}
