package selinux

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Port is the rule for a port or a range of them.
type Port struct {
	Type string `json:"sel_type"`
	// Stock marks a rule of the distribution's policy, which can be overridden and not removed.
	Stock bool `json:"stock,omitempty"`
}

// Ports go by names such as tcp/22 and udp/5000-5010.
func Ports() record.Kind[Port] { return record.Kind[Port]{Name: "SELinux port", List: listPorts} }

// listPorts asks twice, as the full listing has both rules for a port that the machine overrides.
func listPorts(ctx context.Context, env *minion.Env) (map[string]Port, error) {
	all := map[string]Port{}
	question := command("semanage", "port", "--list", "--noheading")
	for _, stock := range []bool{true, false} {
		listing, err := tool.Ask(ctx, env.View(), question)
		if err != nil {
			return nil, err
		}
		parsePorts(listing, stock, all)
		question.Argv = append(question.Argv, "--locallist")
	}
	return all, nil
}

// parsePorts reads lines such as: http_port_t tcp 80, 443, 8008-8009
func parsePorts(listing string, stock bool, into map[string]Port) {
	for line := range strings.Lines(listing) {
		words := strings.Fields(strings.ReplaceAll(line, ",", " "))
		for _, port := range words[min(2, len(words)):] {
			into[words[1]+"/"+port] = Port{Type: words[0], Stock: stock}
		}
	}
}

// PortRule is a rule as a state gives it.
type PortRule struct {
	Given    string `salt:"name,required" doc:"The protocol and port, such as tcp/8080 or udp/5000-5010. Any other text, with protocol and port."`
	Type     Name   `salt:"sel_type" doc:"The type, such as http_port_t."`
	Protocol string `salt:"protocol" doc:"tcp, udp, sctp or dccp."`
	Port     string `salt:"port" doc:"The port, or a range."`
}

// Name is what the rule goes by among Ports, or "" if it names no port.
func (r PortRule) Name() string {
	for _, name := range []string{r.Given, r.Protocol + "/" + r.Port} {
		protocol, ports, _ := strings.Cut(name, "/")
		first, last, isRange := strings.Cut(ports, "-")
		if !isRange {
			last = first
		}
		low, lowErr := strconv.ParseUint(first, 10, 16)
		high, highErr := strconv.ParseUint(last, 10, 16)
		switch {
		case !slices.Contains([]string{"tcp", "udp", "sctp", "dccp"}, protocol), lowErr != nil, highErr != nil, low > high:
		case low == high:
			return protocol + "/" + strconv.FormatUint(low, 10)
		default:
			return protocol + "/" + strconv.FormatUint(low, 10) + "-" + strconv.FormatUint(high, 10)
		}
	}
	return ""
}

func (r PortRule) Validate() error {
	if r.Name() == "" {
		return errors.New("give a name such as tcp/8080 or udp/5000-5010, or else protocol and port")
	}
	return nil
}

// Find returns the rule for the port, if it has the type that is given.
func (r PortRule) Find(ctx context.Context, env *minion.Env) (*Port, error) {
	old, err := Ports().Find(ctx, env, r.Name())
	if old == nil || r.Type != "" && !r.Type.Means(ctx, env.View(), old.Type) {
		return nil, err
	}
	return old, nil
}

func (r PortRule) change(ctx context.Context, h host.Host, wanted *Port, options ...string) error {
	protocol, ports, _ := strings.Cut(r.Name(), "/")
	argv := slices.Concat([]string{"semanage", "port"}, options, []string{"--proto=" + protocol, ports})
	r.keep(ctx, h)
	return Ports().Become(ctx, h, map[string]*Port{r.Name(): wanted}, running(argv...))
}

// Delete fails for a rule of the distribution's policy.
func (r PortRule) Delete(ctx context.Context, h host.Host) error {
	return r.change(ctx, h, nil, "--delete")
}

// NewPortRule is a PortRule that can be made.
type NewPortRule struct {
	PortRule
	Range string `salt:"sel_range" doc:"The range of levels, for a rule that is added or gets another type."`
}

func (r NewPortRule) Validate() error {
	if r.Type == "" {
		return errors.New("a rule needs a sel_type")
	}
	return r.PortRule.Validate()
}

// Put adds the rule, or changes old.
func (r NewPortRule) Put(ctx context.Context, h host.Host, old *Port) error {
	options := []string{addOrModify(old != nil), "--type=" + string(r.Type)}
	if r.Range != "" {
		options = append(options, "--range="+r.Range)
	}
	return r.change(ctx, h, &Port{Type: string(r.Type)}, options...)
}

type getPortRuleCall struct{ PortRule }

func (c getPortRuleCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	found, err := c.Find(ctx, env.On(h))
	if found == nil {
		return nil, err
	}
	protocol, ports, _ := strings.Cut(c.Name(), "/")
	return value.NewDict().With("sel_type", value.Str(found.Type)).With("protocol", value.Str(protocol)).
		With("port", value.Str(ports)), nil
}

type addPortRuleCall struct{ NewPortRule }

func (c addPortRuleCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	old, err := Ports().Find(ctx, env.On(h), c.Name())
	if err != nil {
		return nil, err
	}
	return ran(c.Put(ctx, h, old))
}

type deletePortRuleCall struct {
	Given    string `salt:"name,required" doc:"The protocol and port, such as tcp/8080."`
	Protocol string `salt:"protocol" doc:"The protocol, if the name does not say."`
	Port     string `salt:"port" doc:"The port, likewise."`
}

func (c deletePortRuleCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	rule := PortRule{Given: c.Given, Protocol: c.Protocol, Port: c.Port}
	if err := rule.Validate(); err != nil {
		return nil, err
	}
	return ran(rule.Delete(ctx, h))
}
