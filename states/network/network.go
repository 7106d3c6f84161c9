// Package network holds the states that configure interfaces, their routes and the machine's name, with ifupdown.
package network

import (
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Managed]("network.managed", "Configures a network interface, and brings it up or down."),
		states.Define[Routes]("network.routes", "Keeps the static routes of an interface."),
		states.Define[System]("network.system", "Sets the host name and the resolver's domains."),
	}
}

func needDebian(env *states.Env) error {
	family := value.Text(value.OrNone(env.Grains.Field("os_family")))
	if family == "Debian" {
		return nil
	}
	return fmt.Errorf("network.%s on the %s family is %w: it drives Debian's ifupdown; use file.managed",
		env.Function, family, args.ErrUnsupported)
}

// LinkName is the name of an interface, which scripts and programs can take unquoted.
type LinkName string

func (n *LinkName) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	odd := strings.ContainsFunc(text, func(c rune) bool { return !isNameRune(c) && !strings.ContainsRune(":@+", c) })
	if odd || text == "" || text[0] == '-' {
		return fmt.Errorf("%q is not the name of an interface", text)
	}
	*n = LinkName(text)
	return nil
}

func isNameRune(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.ContainsRune("-_.", c)
}
